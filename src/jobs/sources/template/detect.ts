// Stricter than Jinja itself, since `LIKE '{%'` and JSON in strings are common in files that are no templates.
const TAG = /\{\{-?\s*[a-z_(]|\{%[-+]?\s*(?:if|for|set|macro|raw|filter|include|import|from|extends)\s|\{#-?\s/i;

export const isTemplate = (text: string): boolean => TAG.test(text);

/** Matches a Jinja block or comment tag, or an expression that holds what looks like the start of a SQL comment. */
export const JINJA_BLOCK = /\{[%#]|[%#]\}|\{\{[^}]{0,500}(?:--|\/\*)/;
