import "@fontsource-variable/inter/opsz.css";
import "./styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { queryClient } from "./api/client";
import { resumeSession } from "./api/session";
import { BASE_PATH } from "./lib/navigation";
import { App } from "./shell/App";

resumeSession();
createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <Router base={BASE_PATH}>
        <App />
      </Router>
    </QueryClientProvider>
  </StrictMode>,
);
