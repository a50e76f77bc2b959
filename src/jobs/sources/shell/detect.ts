/** Some teams keep a wrapper in a `.sql` file with no `#!` line. No SQL looks like this. */
const HERE_DOCUMENT = /^(?:\/\S{0,200}\/)?(?:hive|beeline)\b.{0,500}<</m;

export function isShellScript(path: string, text: string): boolean {
  return /\.(?:sh|bash|ksh)$/i.test(path) || /^#!.*\b(?:ba|k|z|da)?sh\b/.test(text) || HERE_DOCUMENT.test(text);
}
