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
  printf '%s\n' "$2"
  exit "$1"
}
need "$CLANG" CLANG

printf '%s\n' {{ (driver ~ " " ~ front_end) | quote }}
printf '%s\n' {{ (driver ~ " " ~ back_end) | quote }}

# wavesmith runs those commands and checks their output. Set WAVESMITH if it has moved.
[ -n "${WAVESMITH:-}" ] || WAVESMITH={{ wavesmith | quote }}
replay() {
  result=$("$WAVESMITH" replay --compiler "{{ driver }}=$CLANG" {{ libraries ~ " " if libraries }}"$here/finding.json")
  status=$?
  # For replay, a disputed finding is no failure.
  case $result in *': still failing with '*) status=1 ;; esac
  end "$status" "$result"
}

{% if fails_to_compile or contract %}
command -v "$WAVESMITH" >/dev/null && replay

# Without it, clang alone can show this fault.
case $CLANG in /*) ;; */*) CLANG=$PWD/$CLANG ;; esac
# The outputs, and whatever a crash leaves, go to a folder of their own.
TMPDIR=$(mktemp -d) && export TMPDIR || exit 2
trap 'rm -rf "$TMPDIR"' EXIT
cp "$here/{{ file }}" "$TMPDIR" && cd "$TMPDIR" || exit 2
{% if limits %}
ulimit -t {{ limits.seconds }}
ulimit -d {{ limits.kibibytes }}
{% endif %}

build() {
  "$CLANG" {{ front_end }} ||
    end {{ "1 'Still failing.'" if front_end_fails else "3 'This compiler does not accept the kernel.'" }}
{% if fails_to_compile %}
  "$CLANG" {{ back_end }} ||
    end 1 'Still failing.'
{% endif %}
  grep -q amdgpu_kernel {{ file | replace(".hip", ".ll") }} || end 3 'This compiler emits no kernel.'
}
{% if fails_to_compile %}
# A crash may come and go.
for _ in 1 2 3 4 5 6 7 8; do build; done
{% elif contract.absent %}
build
grep -E {{ contract.absent | quote }} {{ file | replace(".hip", ".ll") }} && end 1 'Still failing.'
{% else %}
{% set it = contract.attribute %}
build
# A comment on the line before a function lists its attributes.
awk -v name={{ ("@" ~ it.function ~ "(") | quote }} -v attribute={{ it.pattern | quote }} '
  /^(declare|define) / && index($0, name) && above {{ "!~" if it.required else "~" }} attribute { print above; print; bad = 1 }
  { above = $0 }
  END { exit !bad }' {{ file | replace(".hip", ".ll") }} && end 1 'Still failing.'
{% endif %}
end 0 'Fixed.'
{% else %}
need "$WAVESMITH" WAVESMITH
replay
{% endif %}
