-- What the owner has trusted of each repository's policy, as JSON.
CREATE TABLE policy_trusts (
  repository TEXT PRIMARY KEY,
  trust TEXT NOT NULL
) STRICT;

-- The files of the plugins that those pin.
CREATE TABLE policy_files (
  digest TEXT NOT NULL,
  name TEXT NOT NULL,
  content BLOB NOT NULL,
  PRIMARY KEY (digest, name)
) STRICT;

-- Each workspace's last policy that had no mistake. The latest has the highest rowid.
CREATE TABLE policy_last_good (
  workspace TEXT PRIMARY KEY,
  file BLOB NOT NULL
) STRICT;

-- What the owner has been told, and is not told again. Likewise.
CREATE TABLE policy_notices (
  subject TEXT PRIMARY KEY
) STRICT;
