import preact from "@preact/preset-vite";
import { defineConfig } from "vite";

export default defineConfig({
  root: "src/console",
  base: "./",
  plugins: [preact()],
  // The Content Security Policy allows no data: addresses.
  build: { outDir: "../../dist/console", emptyOutDir: true, assetsInlineLimit: 0 },
});
