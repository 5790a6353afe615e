#!/usr/bin/env bash
# commands.sh [FINDINGS]: CPU time and peak memory of findings, report and merge on a database of
# FINDINGS findings (100000), and of replay on a tenth as many cases. Growth is against a tenth of
# each size, so 10x is linear.
#
# The findings are those of a short campaign, repeated under other signatures. The cases are the
# corpus, repeated, so they crash and hang as often as it does.
# shellcheck source=bench/common.bash
source "$(dirname "$(readlink -f "$0")")/common.bash"

size=${1:-100000}
[[ $# -le 1 && $size =~ ^[1-9][0-9]{3,}$ ]] || usage
prepare 22

# write_database FILE FIRST COUNT: another campaign's, with the findings from number FIRST on.
write_database() {
  cp seed.db "$1"
  sqlite3 -bail "$1" <<END
ATTACH 'seed.db' AS seed;
UPDATE campaigns SET uuid = lower(hex(randomblob(16)));
DELETE FROM counts; DELETE FROM cases; DELETE FROM verdicts; DELETE FROM findings;
CREATE TEMP TABLE originals AS SELECT id FROM seed.findings WHERE duplicate_of IS NULL;
CREATE TEMP TABLE copies AS SELECT value AS copy, id AS original FROM generate_series($2, $2 + $3 - 1)
  JOIN originals ON originals.rowid = 1 + value % (SELECT count(*) FROM originals);
INSERT INTO findings (id, signature, last_seen_at)
  SELECT copy, signature || '/' || copy, last_seen_at FROM copies JOIN seed.findings ON id = original;
INSERT INTO counts SELECT copy, campaign, target, copy || '/' || origin, count, first_seen_s
  FROM copies JOIN seed.counts ON finding = original;
CREATE TEMP TABLE copied AS SELECT * FROM copies JOIN seed.cases ON finding = original;
UPDATE copied SET id = NULL, finding = copy;
ALTER TABLE copied DROP COLUMN copy; ALTER TABLE copied DROP COLUMN original;
ALTER TABLE copied DROP COLUMN rank;
INSERT INTO cases SELECT * FROM copied;
END
}

# write_cases FOLDER COUNT
write_cases() {
  local cases texts=() i
  mkdir "$1"
  mapfile -t cases < <(find "$root"/corpus/{defects,intended,misuse} -name '*.case' | sort)
  for i in "${!cases[@]}"; do texts[i]=$(<"${cases[i]}"); done
  for ((i = 0; i < $2; i++)); do printf '%s\n' "${texts[i % ${#texts[@]}]}" >"$1/$i.case"; done
}

# row LABEL ARGUMENT...: runs irshake at both sizes.
row() {
  local folder TIMEFORMAT='%3U %3S'
  for folder in small large; do
    { time env -C $folder time -f %M -o ../$folder.kb "$irshake" "${@:2}" >output 2>&3; } 3>&2 2>$folder.cpu
  done
  paste small.cpu large.cpu large.kb | awk -v label="$1" \
    '{ printf "%-42s %8.2f %7.1fx %8d\n", label, $3 + $4, ($3 + $4) / ($1 + $2), $5 / 1024 }'
}

quietly "$irshake" fuzz --llvm 22 --jobs 1 --seed 1 --time 5s --db seed.db
for folder in small large; do
  mkdir $folder
  count=$size
  [[ $folder == large ]] || count=$((size / 10))
  write_database $folder/irshake.db 1 "$count"
  write_database $folder/other.db $((count / 2 + 1)) "$count"
  write_cases $folder/cases $((count / 10))
done

printf '%-42s %8s %8s %8s\n' "$size findings, $(du -m large/irshake.db | cut -f 1) MiB" CPU-s growth MiB
row findings findings
row 'findings --json' findings --json
row show show 1
row report report
row 'merge into a new database' merge irshake.db --db all.db
row 'merge as many again, half of them known' merge other.db --db all.db
row "replay $((size / 10)) cases" replay cases --llvm 22 --jobs 1
echo "The report has $(du -k large/irshake-report.html | cut -f 1) KiB."
