# SPDX-License-Identifier: BSD-3-Clause
# Bash completion for papi_memctl. Subcommands, options and names all come from the program.
# shellcheck shell=bash

# The names of events or metrics, on the target that the command line names.
_papi_memctl_names() {
    local what=$1 i target=()
    for ((i = 2; i < ${#words[@]} - 1; i++)); do
        [[ ${words[i]} == --target ]] && target=(--target "${words[i + 1]}")
        [[ ${words[i]} == --target=* ]] && target=("${words[i]}")
    done
    if [[ $what == events ]]; then
        "$program" list "${target[@]}" --names
    else
        "$program" list "${target[@]}" metrics |
            sed -n "s/^  \([a-z][a-z_]*\) .*/\1/p; s/^Metrics of 'stat -M \(.*\)'/\1/p"
    fi 2>/dev/null
}

# Offers the lines of standard input that continue the word, in either case. Readline replaces only
# what follows the last : or = of the word, where those break words.
_papi_memctl_offer() {
    local lead=${word%"${word##*[,=]}"} kept='' line
    [[ ${word#"$lead"} == memctl:::* ]] && lead+=memctl:::
    local typed=${word#"$lead"} breaks=${COMP_WORDBREAKS//[^:=]/}
    [[ $breaks ]] && kept=${word%"${word##*["$breaks"]}"}
    while IFS= read -r line; do
        [[ ${line^^} == "${typed^^}"* ]] || continue
        line=$lead$line
        COMPREPLY+=("${line:${#kept}}")
    done
}

# Whether the words before the cursor have reached the command that is to run.
_papi_memctl_in_command() {
    local i
    for ((i = 2; i < ${#words[@]} - 1; i++)); do
        case ${words[i]} in
        -[eMIorxD] | --event | --metric | --interval | --interval-count | --timeout | --repeat) ((i++)) ;;
        --output | --plot | --peak | --field-separator | --delay | --log-fd) ((i++)) ;;
        -- | [!-]*) return 0 ;;
        esac
    done
    return 1
}

_papi_memctl_value() {
    case $1 in
    -e | --event) _papi_memctl_offer < <(_papi_memctl_names events) ;;
    -M | --metric) _papi_memctl_offer < <(_papi_memctl_names metrics) ;;
    --target) _papi_memctl_offer < <("$program" list --targets | cut -d' ' -f1) ;;
    -o | --output | --plot | --peak | --html) compopt -o default 2>/dev/null ;;
    -r | --repeat | -x | --field-separator | --timeout | --interval-count | -D | --delay | --log-fd) ;;
    -I | --interval | --size | --tolerance | --box | --flops | --from | --to) ;;
    *) return 1 ;;
    esac
    return 0
}

_papi_memctl() {
    local line=${COMP_LINE:0:COMP_POINT} words program
    # COMP_WORDS is cut at every colon, which event names are full of.
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=('')
    local word=${words[-1]} previous=${words[-2]} subcommand=${words[1]}
    program=${words[0]/#\~/$HOME}
    COMPREPLY=()

    if ((${#words[@]} == 2)) || [[ $subcommand == help ]]; then
        _papi_memctl_offer < <(
            "$program" --help | sed -n '/^Examples/q; s/^  \([a-z]*\) .*/\1/p'
            [[ $word == -* ]] && printf '%s\n' --help --version
        )
    elif [[ $subcommand == stat || $subcommand == record ]] && _papi_memctl_in_command; then
        [[ $previous == -- ]] && mapfile -t COMPREPLY < <(compgen -c -- "$word" | sort -u)
        compopt -o default 2>/dev/null
    elif [[ $word == --*=* ]]; then
        _papi_memctl_value "${word%%=*}"
    elif _papi_memctl_value "$previous"; then
        :
    elif [[ $word == -* ]]; then
        _papi_memctl_offer < <(
            "$program" "$subcommand" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p'
            echo --help
        )
    elif [[ $subcommand == stat || $subcommand == record ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word" | sort -u)
        compopt -o default 2>/dev/null
    elif [[ $subcommand == report || $subcommand == diff ]]; then
        compopt -o default 2>/dev/null
    elif [[ $subcommand != doctor && $subcommand != check && $subcommand != peak ]]; then
        _papi_memctl_offer < <(_papi_memctl_names events)
    fi
    return 0
}

complete -F _papi_memctl papi_memctl
