#!/usr/bin/env bash
# Runs the commands that one page of the manual shows, in order, in a copy of the repository's examples and RTL.
#   manual_test.sh BITEXACT PAGE.md
#
# A command is a line of an `sh` block, or a line after "$ " in a `console` block. It must exit with 0, unless its
# comment says "exits N" or the output shown after it has a line that starts with FAIL, which is exit 1.
# `make` is only asked whether it knows the target. Commands that need root, a network or a screen are left out, and
# so is a block after the line <!-- not run: why -->.
set -euo pipefail
program=$(realpath "$1") page=$(realpath "$2")
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

commands=() statuses=()
block='' left_out='' unfinished='' here_end=''
while IFS= read -r line; do
  if [[ $line == '```'* ]]; then
    if [[ -n $block ]]; then block='' left_out=''; else block=${left_out:-${line#'```'}}; block=${block:-text}; fi
  elif [[ -z $block ]]; then
    [[ $line != '<!-- not run'* ]] || left_out=left_out
  elif [[ -n $unfinished$here_end ]]; then
    commands[-1]+=$'\n'$line
    [[ $line != "$here_end" ]] || here_end=''
    [[ $line == *\\ ]] || unfinished=''
  elif [[ $block =~ ^(sh|bash)$ && $line =~ ^[^#] || $block == console && $line == '$ '* ]]; then
    commands+=("${line#'$ '}") statuses+=(0)
    [[ $line != *\\ ]] || unfinished=yes
    [[ ! $line =~ \<\<\'?([A-Z]+) ]] || here_end=${BASH_REMATCH[1]}
  elif [[ $line == FAIL* && $block != left_out ]] && ((${#commands[@]} > 0)); then
    statuses[-1]=1
  fi
done <"$page"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root"/{examples,rtl,regress.toml} "$work"
ln -s "$root/scripts" "$root/tb" "$work"
mkdir "$work/build"
ln -s "$program" "$work/build/bitexact"
PATH=$work/build:$PATH
cd "$work"

for i in "${!commands[@]}"; do
  command=${commands[i]} wanted=${statuses[i]} status=0
  [[ ! $command =~ \#.*exits\ ([0-9]) ]] || wanted=${BASH_REMATCH[1]}
  case $command in
    sudo\ * | git\ * | 'cd bitexact'* | pip\ * | gtkwave\ * | *'bitexact wave'* | .ci/run*) continue ;;
    make\ *) command="MAKEFLAGS= make -C ${root@Q} --dry-run MAKE=true ${command#make }" wanted=0 ;;
  esac
  echo "\$ $command"
  eval "$command" >"$work/printed" 2>&1 </dev/null || status=$?
  ((status == wanted)) && continue
  cat "$work/printed"
  echo "$2: this command exited with $status, not $wanted"
  exit 1
done
