import "@xyflow/react/dist/base.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/components.css";
import "./styles/shell.css";
import "./styles/graph.css";
import "./styles/nodes.css";
import "./styles/panel.css";
import "./styles/pages.css";

import { QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { ApiError } from "./api/client";
import { STATUS_KEY } from "./api/status";
import { App } from "./shell/App";
import { CrashGuard } from "./shell/CrashGuard";
import { followTheme } from "./shell/theme";
import { followAirflow } from "./state/airflow";

// The server is often on this very machine, so the browser's being offline says nothing.
const queries: QueryClient = new QueryClient({
  // The status says whether the user is still signed in.
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => {
      if (error instanceof ApiError && error.status === 401 && queryKey[0] !== "status")
        void queries.refetchQueries({ queryKey: STATUS_KEY });
    },
  }),
  defaultOptions: {
    queries: { retry: false, staleTime: 30_000, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

followTheme();
followAirflow();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <CrashGuard>
        <App />
      </CrashGuard>
    </QueryClientProvider>
  </StrictMode>,
);
