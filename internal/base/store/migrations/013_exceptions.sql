CREATE TABLE exceptions (
  id     TEXT NOT NULL UNIQUE,
  plugin TEXT NOT NULL COLLATE NOCASE, -- empty for a pause of all
  entry  TEXT NOT NULL                 -- an exception or a pause, as JSON
) STRICT;

-- A busy week has more calls than the activity keeps.
CREATE TABLE activity_counts (
  hour      TEXT NOT NULL, -- the start of a stamp
  plugin    TEXT NOT NULL, -- empty for the totals
  rule      TEXT NOT NULL,
  failed    INTEGER NOT NULL,
  calls     INTEGER NOT NULL,
  prompts   INTEGER NOT NULL,
  denied    INTEGER NOT NULL,
  asked     INTEGER NOT NULL,
  overruled INTEGER NOT NULL,
  excepted  INTEGER NOT NULL,
  PRIMARY KEY (hour, plugin, rule, failed)
) STRICT;

-- What the activity still has. It named no rules.
INSERT INTO activity_counts
  SELECT substr(at, 1, 13), iif(is_total, '', entry ->> 'plugin') AS who, '', 0,
    sum(is_total AND entry ->> 'subject' = 'tool'), sum(is_total AND entry ->> 'subject' = 'prompt'),
    sum(entry ->> 'decision' = 'deny'), sum(entry ->> 'decision' = 'ask'), sum(entry ->> 'answer' IS 'approved'), 0
  FROM activity_calls, (SELECT 1 AS is_total UNION SELECT 0)
  WHERE json_valid(entry) AND entry ->> 'subject' IN ('tool', 'prompt') AND entry ->> 'decision' IS NOT NULL
    AND (is_total OR entry ->> 'decision' IN ('deny', 'ask') AND entry ->> 'plugin' != '')
  GROUP BY 1, 2;
