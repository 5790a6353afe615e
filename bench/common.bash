# shellcheck shell=bash
# Shared by the benchmarks that build irshake themselves.
set -euo pipefail
export LC_ALL=C
# shellcheck source=scripts/common.bash
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../scripts/common.bash"
build=$root/build

# Prints the script's opening comment, and exits.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" | grep -v '^shellcheck' >&2
  exit 2
}

# prepare TARGET [CMAKE TARGET...]: builds $irshake and the adapter, and enters an empty folder.
prepare() {
  "$root/scripts/install-deps" bench
  build=$(realpath -m "$build")
  irshake=$build/irshake
  configure "$build"
  quietly cmake --build "$build" --target irshake "${@:2}"
  quietly "$irshake" targets build "$1"
  enter_scratch
}

# Enters $scratch, an empty folder that is removed at exit.
enter_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
}

# A list of edits, such as faults.txt, describes patches to LLVM. An edit has five fields:
#   name :: file :: function :: pattern :: replacement
# The file is a .cpp file under llvm/lib, without the extension and with as many folders as make it
# unique. The edit replaces the first match of the pattern after the first mention of the function.
# In the pattern a space matches any white space, and " ... " the shortest text that fits. In the
# replacement "<&>" stands for the match, and indented lines continue it. The edits of one name make
# one patch.

# patch_names LIST: prints the names in a list of edits.
patch_names() {
  awk -F ' :: ' '/^[^# ]/ && !seen[$1]++ { print $1 }' "$1"
}

# apply_patch LIST NAME TREE: edits the git work tree, or fails and says which edit does not fit.
apply_patch() {
  perl - "$@" <<'PERL'
use strict;
use warnings;
my ($list, $name, $tree) = @ARGV;
sub contents { open my $in, '<', $_[0] or die "$_[0]: $!\n"; local $/; return <$in> }

my @edits = contents($list) =~ /^\Q$name\E :: (.*(?:\n .*)*)/mg or die "$list has no patch named $name\n";
for (@edits) {
  my ($file, $function, $pattern, $replacement) = split / ::\s+/, $_, 4;
  defined $replacement or die "$list: $name: an edit has fewer than five fields\n";
  open my $git, '-|', 'git', '-C', $tree, 'ls-files', ":(glob)llvm/lib/**/$file.cpp" or die "git: $!\n";
  chomp(my @paths = <$git>);
  @paths == 1 or die "$list: $name: ${\ scalar @paths} files under llvm/lib are called $file.cpp\n";

  my $path = "$tree/$paths[0]";
  my $text = contents($path);
  my $wanted = join '.*?', map { join '\s+', map { quotemeta } split ' ' } split / \.\.\. /, $pattern;
  $text =~ s/\Q$function\E.*?\K($wanted)/my $match = $1; $replacement =~ s{<&>}{$match}gr/se
    or die "$list: $name: $paths[0] has no '$pattern' after '$function'\n";
  open my $out, '>', $path or die "$path: $!\n";
  print $out $text;
  close $out or die "$path: $!\n";
}
PERL
}
