// Keeps an open page up to date with the store.
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { answer, api } from "./client";

const [ASK_EVERY_MS, AGES_LAST_MS] = [3000, 60_000];

export const STATUS_KEY = ["status"];

const STATUS = { queryKey: STATUS_KEY, queryFn: () => answer(api.GET("/api/v1/explorer/status")) };

export const useStatus = () => useQuery({ ...STATUS, enabled: false });

/** Repeats every request when the store has changed, and each minute for the ages. Gives the last error. */
export function useFollowingStore(): Error | null {
  const queries = useQueryClient();
  const { data: moment, error } = useQuery({
    ...STATUS,
    select: ({ revision, time }) => `${revision} ${Math.floor(Date.parse(time) / AGES_LAST_MS)}`,
    refetchInterval: ASK_EVERY_MS,
    staleTime: 0,
  });
  const state = error ? "failed" : moment;
  const shown = useRef(state);
  useEffect(() => {
    if (shown.current && state !== shown.current && state !== "failed")
      void queries.invalidateQueries(
        { predicate: ({ queryKey }) => queryKey[0] !== "status" },
        { cancelRefetch: false },
      );
    shown.current = state;
  }, [state, queries]);
  return error;
}
