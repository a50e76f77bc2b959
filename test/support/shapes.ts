// Inputs that are small, or below every limit, and that could cost far more than their size. `bench:plan` times them.

export const INSERT = "INSERT OVERWRITE TABLE s.o SELECT ";

export const times = (count: number, item: (index: number) => string, gap = ""): string =>
  Array.from({ length: count }, (_, index) => item(index)).join(gap);

const doubled = (count: number): string => `{% set s = 'x\\n' %}${"{% set s = s ~ s %}".repeat(count)}`;
const LISTS = `{% set a = [1, 1] %}${"{% set a = [a, a] %}".repeat(60)}`;
const LOOPS = "{% for i in range(1000) %}{% for j in range(900) %}";
const END = "{% endfor %}{% endfor %}";

/** Templates that have to be refused. */
export const EXPLOSIVE_TEMPLATES: Record<string, string> = {
  "nested lists": `${LISTS}{{ a }}`,
  "nested dicts": `{% set a = {} %}${"{% set a = {'l': a, 'r': a} %}".repeat(60)}{{ a | tojson }}`,
  "compared lists": `${LISTS}{{ a == 'x' }}`,
  "namespaces filled late": `${times(41, (n) => `{% set n${n} = namespace() %}`)}${times(40, (n) => `{% set n${n}.a = [n${n + 1}, n${n + 1}] %}`)}{{ n0 }}`,
  "a namespace in itself": "{% set n = namespace() %}{% set n.a = [n, n] %}{{ n }}",
  "doubled text": `${doubled(60)}{{ s }}`,
  join: `${doubled(13)}{{ s | join(s) }}`,
  "join of a range": `${doubled(11)}{{ range(100000) | join(s) }}`,
  replace: `${doubled(13)}{{ s | replace('', s) }}`,
  "replace, kept as a method": `${doubled(13)}{% set f = s['rep' ~ 'lace'] %}{{ f('x', s) }}`,
  "replace in a filter block": `${doubled(13)}{% filter replace('x', s) %}{{ s }}{% endfilter %}`,
  split: `${doubled(21)}{{ s.split('x') | length }}`,
  indent: `${doubled(10)}{{ s | indent(400000) }}`,
  "tojson's indent": "{{ range(1000) | tojson(indent=400000) }}",
  "tojson's separators": `${doubled(13)}{{ range(20000) | tojson(separators=[s, s]) }}`,
  "map's default": `{% set a = [{}] %}${"{% set a = a + a %}".repeat(14)}{{ a | map(attribute='x', default=a) }}`,
  "text in loops": `${LOOPS}${"x{# #}".repeat(1000)}${END}`,
  "comments in loops": `${LOOPS}${"{# #}".repeat(5000)}${END}`,
  "a macro's parameters": `{% macro m(${times(5000, (n) => `p${n}`, ",")}) %}{% endmacro %}${LOOPS}{{ m() }}${END}`,
  "a macro that calls itself twice":
    "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(50) }}",
  "continue in loops": `${LOOPS}{% continue %}${END}`,
  "dates in loops": `${LOOPS}{% set x = '2026-03-01'.add(days=j).year %}${END}`,
  "Airflow's macros in loops": `${LOOPS}{% set x = macros.ds_add('2026-03-01', j) | ds %}${END}`,
  "methods in loops": `${LOOPS}{% set x = 'a'.upper().lower() | title %}${END}`,
  "slices in loops": `${doubled(19)}${LOOPS}{% set x = s[::-1] %}${END}`,
  "a long date format": `{% set s = '%c' %}${"{% set s = s ~ s %}".repeat(21)}{{ '2026-03-01'.strftime(s) }}`,
  "missing names in loops": `${LOOPS}{{ params.get(i ~ '_' ~ j) + 1 - 1 }}${END}`,
};

const laughs = (use: (alias: string) => string): string =>
  `a0: &a0 { k: v }\n${times(12, (n) => `a${n + 1}: &a${n + 1} ${use(times(9, () => `*a${n}`, ", "))}\n`)}`;
const withGlob = (glob: string): string => `jobs: [{ files: ["j.hql", "${glob}"] }]\n`;

/** Configs that have to be refused. */
export const EXPLOSIVE_CONFIGS: Record<string, string> = {
  "a billion laughs": laughs((aliases) => `[${aliases}]`),
  "a billion merges": laughs((aliases) => `{ <<: [${aliases}] }`),
  "an anchor in itself": "jobs: &a [*a]\n",
  "deep YAML": `jobs: ${"[".repeat(20_000)}${"]".repeat(20_000)}\n`,
  "a huge glob": withGlob("{a,b}".repeat(20_000)),
  "a glob of braces": withGlob(`${"{a,a}".repeat(40)}b`),
  "a glob of stars": withGlob(`${"*a".repeat(12)}*b`),
  "a glob of globstars": withGlob(`${"**/a/".repeat(20)}b`),
  "a repeated wildcard": withGlob("(a*)+b"),
  "a waiver's glob": `waivers: [{ job: "${"*a".repeat(12)}*b", rule: not-checked, reason: r }]\n`,
};

export const anchorUses = (count: number): string =>
  `settings: &s { mapred.reduce.tasks: 1 }\njobs:\n  - files: j.hql\n${times(count, (n) => `  - { files: j${n}.hql, settings: *s }\n`)}`;

export const EXPLOSIVE_WRAPPERS = {
  "a word of many long values": `x=a\n${"x=$x$x\n".repeat(19)}y="${"$x".repeat(2000)}"`,
  "arguments that double": `set -- "" ""\n${'set -- "$@" "$@"\n'.repeat(60)}`,
  "an array that doubles": `a=("" "")\n${'a=("${a[@]}" "${a[@]}")\n'.repeat(60)}`,
};
