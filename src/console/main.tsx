import { render } from "preact";
import { App } from "./app.tsx";
import { keepButtonsSteady } from "./steady.ts";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/parts.css";
import "./styles/screens.css";

keepButtonsSteady();
render(<App />, document.body);
