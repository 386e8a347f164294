import { describeProblem, type ErrorCode, type Problem } from "./errorMessages";

/** An error response, or a network failure (code `unreachable`). `message` is customer-facing. */
export class ApiError extends Error {
  readonly code: ErrorCode;
  readonly status: number;
  readonly problem?: Problem;

  constructor(problem?: Problem) {
    super(describeProblem(problem));
    this.code = problem?.code ?? "unreachable";
    this.problem = problem;
    this.status = problem?.status ?? 0;
  }
}

export function isApiError(error: unknown, ...codes: ErrorCode[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** Whether a retry may succeed: true for network failures and 5xx responses. */
export function isTransientError(error: unknown) {
  return !(error instanceof ApiError) || error.status === 0 || error.status >= 500;
}

const TIMEOUT_MS = 20_000;
const UPLOAD_TIMEOUT_MS = 120_000;

/** Calls `fetch` with a timeout. Throws `ApiError` unless the response is 2xx. */
export async function fetchOrThrow(request: Request): Promise<Response> {
  const timeoutController = new AbortController();
  const timer = setTimeout(
    () => timeoutController.abort(),
    request.method === "PUT" ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS,
  );
  let problem: Problem | undefined;
  try {
    const response = await fetch(request, {
      signal: AbortSignal.any([request.signal, timeoutController.signal]),
    });
    const contentType = response.headers.get("Content-Type");
    if (response.ok) {
      // Read the body within the timeout, so that a truncated or stalled one is `unreachable`.
      if (contentType === "application/json") await response.clone().text();
      return response;
    }
    // Any other content type comes from a proxy, and leaves the outcome unknown.
    if (contentType === "application/problem+json") problem = await response.json();
  } catch {
    request.signal.throwIfAborted();
  } finally {
    clearTimeout(timer);
  }
  throw new ApiError(problem);
}
