# shellcheck shell=bash
# Shell completion, from the option tables that `generate` has gathered.
# Each SHELL_completion takes a program, and then those of its subcommands that have options of their own.

takes_files() {
    [[ $(rows command "$1") == *$'\x1f'file ]]
}

# bash_options COMMAND PATTERN: the branch that completes the command.
bash_options() {
    local name value takes choices names=() operand=''
    echo "    $2) case \$previous in"
    while read_fields name _ value takes choices; do
        names+=("$name")
        case $takes in
        file) echo "        $name) compopt -o default ;;" ;;
        folder) echo "        $name) compopt -o dirnames ;;" ;;
        *) [ -z "$value" ] || echo "        $name) choices='$choices' ;;" ;;
        esac
    done < <(rows option "$1")
    if takes_files "$1"; then operand="; [[ \$word == -* ]] || { choices=; compopt -o default; }"; fi
    echo "        *) choices='${names[*]}'$operand ;;"
    echo "        esac ;;"
}

# It needs nothing from the bash-completion package.
bash_completion() {
    local function=_${1//-/_}_complete subcommand names
    names=$(rows subcommand "$1" 's/\t.*//' | paste -sd ' ')
    cat <<SCRIPT
$function() {
    local word=\$2 previous=\$3 choices=
    # bash makes three words of --option=value.
    if [[ \${COMP_WORDS[COMP_CWORD]} == = ]]; then word=
    elif [[ \$previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD - 2]}; fi
    case \${COMP_WORDS[1]} in
$(for subcommand in "${@:2}"; do bash_options "$subcommand" "${subcommand#* }"; done && bash_options "$1" '*')
    esac
    ${names:+"if [[ \$COMP_CWORD == 1 && \$word != -* ]]; then choices='$names'; fi"}
    mapfile -t COMPREPLY < <(compgen -W "\$choices" -- "\$word")
}
complete -F $function $1
SCRIPT
}

zsh_quoting='s/\x27/\x27\\\x27\x27/g'

# zsh_options COMMAND
zsh_options() {
    local name help value takes choices action
    printf '_arguments -S'
    while read_fields name help value takes choices; do
        case $takes in
        file) action=_files ;;
        folder) action='_files -/' ;;
        *) action=${choices:+($choices)} ;;
        esac
        printf ' \\\n    %s' "'${value:+*}$name${value:+=}[$help]${value:+:$value:${action:- }}'"
    done < <(rows option "$1" "s/[][\\\\:]/\\\\&/g; $zsh_quoting")
    if takes_files "$1"; then echo " '*:file:_files'"; else echo; fi
}

zsh_completion() {
    local names subcommand
    echo "#compdef $1"
    names=$(rows subcommand "$1" "$zsh_quoting; s/(.*)\t(.*)\t.*/    '\1:\2'/")
    [ -z "$names" ] || cat <<SCRIPT
local -a names=(
$names
)
if (( CURRENT == 2 )) && [[ \$PREFIX != -* ]]; then _describe command names; return; fi
if (( CURRENT > 2 )); then local subcommand=\$words[2]; shift words; (( CURRENT-- )); fi
SCRIPT
    for subcommand in "${@:2}"; do
        echo "if [[ \$subcommand == ${subcommand#* } ]]; then $(zsh_options "$subcommand"); return; fi"
    done
    zsh_options "$1"
}

fish_quoting='s/[\x27\\]/\\&/g'

# fish_options COMMAND START: each line begins with START.
fish_options() {
    local name help value takes choices action
    takes_files "$1" || echo "$2 -f"
    while read_fields name help value takes choices; do
        case $takes in
        file) action=' -r -F' ;;
        folder) action=" -x -a '(__fish_complete_directories)'" ;;
        *) action=${value:+" -x -a '$choices'"} ;;
        esac
        echo "$2 -l ${name#--}$action -d '$help'"
    done < <(rows option "$1" "$fish_quoting")
}

fish_completion() {
    local subcommand names=("${@:2}") otherwise=''
    rows subcommand "$1" "$fish_quoting; s/(.*)\t(.*)\t.*/complete -c $1 -n __fish_use_subcommand -a \1 -d '\2'/"
    for subcommand in "${@:2}"; do
        fish_options "$subcommand" "complete -c $1 -n '__fish_seen_subcommand_from ${subcommand#* }'"
        otherwise=" -n 'not __fish_seen_subcommand_from ${names[*]#* }'"
    done
    fish_options "$1" "complete -c $1$otherwise"
}
