#!/usr/bin/env bash
# system_macros.sh SOURCE COMPILER FLAG...: the source, which includes every header, survives other libraries' macros.
set -euo pipefail
source=$1
shift
compiler=("$@")

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# errors_after TEXT: the compiler's errors for the source, after that text.
errors_after() {
    printf '%s\n#include "%s"\n' "$1" "$source" |
        { LC_ALL=C "${compiler[@]}" -std=gnu++20 -fsyntax-only -w -x c++ - 2>&1 || echo "error: exit"; } | grep 'error:' || true
}

system=
for header in complex.h termios.h unistd.h fcntl.h signal.h netdb.h pthread.h dlfcn.h elf.h syslog.h values.h \
    sys/{ioctl,mman,param,resource,socket,stat,sysmacros,time,wait}.h arpa/inet.h \
    X11/{Xlib,Xutil,Xatom,keysym}.h curses.h zlib.h png.h; do
    system+="#if __has_include(<$header>)"$'\n'"#include <$header>"$'\n#endif\n'
done
# Qt's keywords, and two macros of <term.h> and <X11/X.h> that a machine may lack.
system+=$'#define slots\n#define signals public\n#define emit\n#define columns terminal->numbers[0]\n#define Below 1\n'
errors=$(errors_after "$system#undef Complex")
[[ -z $errors ]] || fail "$errors"

# Each macro with a public name gives one error, which names it.
errors=$(errors_after '#include <algorithm>
#define Complex 0
#define set_clock terminal->strings[274]
#define index(s, c) strchr(s, c)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))')
for name in Complex set_clock index 'min or max'; do
    [[ $errors == *"$name is a macro"* ]] || fail "no word of $name: $errors"
done
[[ $(grep -cv 'error: exit' <<<"$errors") == 4 ]] || fail "$errors"
