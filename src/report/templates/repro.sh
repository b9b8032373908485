#!/bin/sh
{{ title | comment("#") }}
#
# Exits with 1 while that is so, 0 once it is fixed, 2 if a program is missing, and 3 if there is
# no telling. Set CLANG to try another compiler.

[ -n "${CLANG:-}" ] || CLANG={{ clang | quote }}
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 2

need() {
  command -v "$1" >/dev/null || { printf 'Cannot run %s. Set %s.\n' "$1" "$2" >&2; exit 2; }
}
end() {
  echo "$2"
  exit "$1"
}
need "$CLANG" CLANG

{% if (fails_to_compile or contract) and not needs_libraries %}
case $CLANG in /*) ;; */*) CLANG=$PWD/$CLANG ;; esac
# The outputs, and whatever a crash leaves, go to a folder of their own.
TMPDIR=$(mktemp -d) && export TMPDIR || exit 2
trap 'rm -rf "$TMPDIR"' EXIT
cp "$here/{{ file }}" "$TMPDIR" && cd "$TMPDIR" || exit 2
{% if limits %}
ulimit -t {{ limits.seconds }}
ulimit -d {{ limits.kibibytes }}
{% endif %}

printf '%s\n' {{ ("clang " ~ front_end) | quote }}
"$CLANG" {{ front_end }} ||
  end {{ "1 'Still failing.'" if front_end_fails else "3 'This compiler does not accept the kernel.'" }}
{% if fails_to_compile %}
printf '%s\n' {{ ("clang " ~ back_end) | quote }}
"$CLANG" {{ back_end }} ||
  end 1 'Still failing.'
{% elif contract.absent %}
grep -E {{ contract.absent | quote }} {{ file | replace(".hip", ".ll") }} && end 1 'Still failing.'
{% else %}
{% set it = contract.attribute %}
# A comment on the line before a function lists its attributes.
awk -v name={{ ("@" ~ it.function ~ "(") | quote }} -v attribute={{ it.pattern | quote }} '
  /^(declare|define) / && index($0, name) && above {{ "!~" if it.required else "~" }} attribute { print above; print; bad = 1 }
  { above = $0 }
  END { exit !bad }' {{ file | replace(".hip", ".ll") }} && end 1 'Still failing.'
{% endif %}
end 0 'Fixed.'
{% else %}
# It takes wavesmith to {{ "find the libraries and judge the code" if needs_libraries else "execute the code, in emulation" }}. Set WAVESMITH if it has moved.
[ -n "${WAVESMITH:-}" ] || WAVESMITH={{ wavesmith | quote }}
need "$WAVESMITH" WAVESMITH

printf '%s\n' {{ (driver ~ " " ~ front_end) | quote }}
printf '%s\n' {{ (driver ~ " " ~ back_end) | quote }}
result=$("$WAVESMITH" replay --compiler "{{ driver }}=$CLANG" {{ libraries ~ " " if libraries }}"$here/finding.json")
status=$?
printf '%s\n' "$result"
# For replay, a disputed finding is no failure.
case $result in *': still failing with '*) exit 1 ;; esac
exit "$status"
{% endif %}
