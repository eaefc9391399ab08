import type { Plugin } from "./contracts";
import { afterEdit } from "./edits";
import { atStop } from "./turns";

export default { onToolResult: afterEdit, onStop: atStop } satisfies Plugin;
