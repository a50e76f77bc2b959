// Stricter than Jinja itself, since `LIKE '{%'` and JSON in strings are common in files that are no templates.
const TAG = /\{\{-?\s*[a-z_(]|\{%[-+]?\s*(?:if|for|set|macro|raw|filter|include|import|from|extends)\s|\{#-?\s/i;

export function isTemplate(text: string): boolean {
  return TAG.test(text);
}
