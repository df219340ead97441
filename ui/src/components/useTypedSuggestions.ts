import { useSuggestions } from "../api/queries";
import type { Suggestion, SuggestionQuery } from "../api/types";
import { useSettled } from "../lib/useSettled";
import { useOptions } from "./useOptions";

const NONE: Suggestion[] = [];

/** The server's suggestions for a text that is being typed, as options. Without `filters`, nothing is asked. */
export function useTypedSuggestions(
  text: string,
  filters: SuggestionQuery | undefined,
  choose: (suggestion: Suggestion) => void,
) {
  const settled = useSettled(text, 100);
  const { data, error, isPlaceholderData, isPending } = useSuggestions(filters && { ...filters, q: settled });
  const isCurrent = settled === text && !isPlaceholderData && !isPending;
  const suggestions = data ?? NONE;
  const options = useOptions(suggestions, choose, isCurrent);
  const message = error?.message ?? (data?.length === 0 ? "Nothing fits." : undefined);
  return { ...options, list: { ...options.list, "aria-busy": !isCurrent }, suggestions, message };
}
