import fc from "fast-check";

// A generated statement is a list of tokens, so that what stands between them can vary.
const words = (text) => text.split(" ");
const seq = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(words(part)) : part)))
    .map((lists) => lists.flat());
const either = (...choices) => fc.oneof(...choices.map((choice) => seq(choice)));
const maybe = (...parts) => fc.oneof(fc.constant([]), seq(...parts));

const table = either("orders", "ods . events", "`shops`", "`dw` . `users`", "dw . t_2026", "recent");
const text = fc.constantFrom("'a;b'", "'-- from x'", '"/* join y"', "'it\\'s'", "'北京'").map((token) => [token]);
const partition = maybe(either("partition ( dt )", "partition ( dt = '1' )", "partition ( dt = '1' , hr )"));
const target = seq(either("insert overwrite table", "insert into", "insert into table"), table, partition);

const { query, select } = fc.letrec((tie) => {
  const shallow = (...choices) => fc.oneof({ maxDepth: 2, depthIdentifier: "query" }, ...choices);
  const column = either("k", "count ( * )", "extract ( day from d )", "m [ 0 ]", "sum ( v ) over ( order by k , j )");
  const source = shallow(
    seq(table, maybe(either("a", "as b")), maybe("lateral view explode ( m ) e as p")),
    seq("(", tie("query"), ") q"),
  );
  const condition = shallow(seq("k =", text), seq("k in (", tie("query"), ")"), seq("exists (", tie("query"), ")"));
  const joined = fc.oneof(seq(",", source), seq(either("join", "left outer join"), source, "on k = j"));
  const ending = either("group by k , j", "distribute by k , j", "cluster by k");
  return {
    select: seq("select", column, maybe(",", text)),
    block: seq(tie("select"), "from", source, maybe(joined), maybe("where", condition)),
    query: seq(tie("block"), maybe(fc.oneof(ending, seq("union all select k from", table)))),
  };
});

/** The one CTE is called `cte`. */
const withCte = seq("with cte as (", query, ")", target, "select k from cte join", table, "on k = j");

/** Statements that read and write rows. */
export const writes = fc.oneof(
  seq(target, query),
  withCte,
  seq("from", table, "s", target, select, target, select, "where k > 1"),
  seq("create table", table, maybe("stored as orc"), "as", query),
);

export const statements = fc.oneof(
  { arbitrary: writes, weight: 3 },
  fc.oneof(
    seq("insert overwrite directory '/prod/out'", query),
    seq("create", maybe("external"), "table", table, "( a int ) location '/prod/t'"),
    seq("create table", table, "like", table, maybe("location '/prod/t'")),
    seq("create view", table, "as", query),
    seq(either("drop table", "drop table if exists", "drop view", "truncate table"), table),
    seq("alter table", table, "rename to", table),
    seq("alter table", table, either("add partition ( dt = 1 ) location '/prod/p'", "drop partition ( dt < 1 )")),
    seq("analyze table", table, "compute statistics"),
  ),
);

const gap = fc.constantFrom(" ", "\n", "\t ", "\r\n", " -- it's; insert into x\n", '/* from y; " */', "\n# drop;\n");

/** A statement as it is, and as someone else might have typed it. */
export const retyped = (tokens) =>
  tokens.chain((list) => {
    const typing = fc.array(fc.tuple(gap, fc.boolean()), { minLength: list.length, maxLength: list.length });
    return typing.map((choices) => ({
      plain: list.join(" "),
      typed: choices.map(([space, upper], at) => space + (upper ? shout(list[at]) : list[at])).join(""),
    }));
  });

const shout = (token) => (/^['"]/.test(token) ? token : token.toUpperCase());
