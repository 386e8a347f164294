import type { components } from "./contract";

type Config = Pick<components["schemas"]["Config"], "support" | "legal"> & {
  brand: { name: string };
};

// The API embeds `GET /v1/config` in the page. Vite's development server does not.
const embeddedJson = globalThis.document?.querySelector<HTMLMetaElement>("[name=config]")?.content;
const config: Config = embeddedJson
  ? JSON.parse(embeddedJson)
  : {
      brand: { name: "Payzer" },
      support: { url: null, email: null, phone: null },
      legal: { terms_url: null, privacy_url: null },
    };

export const getConfig = () => config;
export const getBrandName = () => config.brand.name;
