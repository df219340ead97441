import createClient from "openapi-fetch";
import type { paths } from "./schema";

/** The API lies beside the page, wherever that is mounted. */
export const api = createClient<paths>({ baseUrl: new URL(".", location.href).href });

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly near: string[] = [],
  ) {
    super(message);
  }

  /** Nobody is signed in, or they may not. */
  get isDenied() {
    return this.status === 401 || this.status === 403;
  }

  /** The same request may succeed later. */
  get isTransient() {
    return this.status === 0 || this.status >= 500;
  }
}

interface Reply<Data> {
  data?: Data;
  error?: { detail?: string; near?: string[] };
  response: Response;
}

/** A call's data, or else an ApiError with the server's own words. */
export async function answer<Data>(call: Promise<Reply<Data>>): Promise<Data> {
  const { data, error, response } = await call.catch((cause: unknown) => {
    throw cause instanceof TypeError ? new ApiError("The server could not be reached.", 0) : cause;
  });
  if (response.ok) return data as Data;
  const words = response.status === 401 ? "You are signed out. Reload the page to sign in." : error?.detail;
  throw new ApiError(words ?? `The server answered ${response.status}.`, response.status, error?.near);
}
