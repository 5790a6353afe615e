#!/usr/bin/env bash
# A small text that makes much work: that is no hang, and memory has a limit.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"
skip_if_sanitized 'ASan needs more memory and time'

# joining COUNT: LLVM spells out each element of the arrays that it joins.
joining() {
  printf ';--- a.ll\n@list = appending global [%s x i64] zeroinitializer\n' "$1"
  printf ';--- b.ll\n@list = appending global [3 x i64] zeroinitializer\n'
  printf ';--- steps\nload a\nload b\nlink a b\n'
}
joining 12000000 >large.case
IRSHAKE_WORKER_MEMORY=600 run 0 replay large.case --llvm 22

joining 900000000 >vast.case
IRSHAKE_WORKER_MEMORY=200 run 2 replay vast.case --llvm 22
stderr_has 'vast.case:8: out of memory: a worker may use 200 MiB.*IRSHAKE_WORKER_MEMORY'
