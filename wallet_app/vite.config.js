import { globSync, readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const api = `http://127.0.0.1:${process.env.PAYZER_PORT ?? 8000}`;

// The API serves these precompressed files, so it compresses nothing per request.
const precompress = {
  name: "precompress",
  writeBundle({ dir }) {
    for (const name of globSync("**/*.{js,css,html,svg}", { cwd: dir })) {
      const content = readFileSync(`${dir}/${name}`);
      writeFileSync(`${dir}/${name}.gz`, gzipSync(content, { level: 9 }));
      writeFileSync(`${dir}/${name}.br`, brotliCompressSync(content));
    }
  },
};

export default defineConfig({
  base: "/app/",
  plugins: [react(), precompress],
  build: {
    outDir: "../api_server/webapp/dist",
    emptyOutDir: true,
    // The content security policy forbids data: URLs.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "licenses.txt" },
    chunkSizeWarningLimit: 700,
  },
  server: { host: "127.0.0.1", proxy: { "/v1": api, "/validation": api } },
});
