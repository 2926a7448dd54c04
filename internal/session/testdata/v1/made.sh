mv old new; echo two >>new/edited; rm gone; chmod +x tool
mkdir -m 1750 /tmp/d; cd /tmp/d
seq 5000 >long; cp long copy; ln long hard; ln -s long link; mkfifo -m 600 fifo
printf '\0\377' >$'odd\n\376'
truncate -s 1G holes; echo far | dd of=holes bs=1 seek=70000 conv=notrunc status=none
touch -h -d '1960-01-02 03:04:05.678' *
umask 027; pushd ~/project >/dev/null
text=$'a\nb\377'; declare -ir number=7; declare -n ref=number; declare -ux upper=a; declare -a empty
list=(a '' [90]=c); declare -A map=([x]=1 [y]=2 [z]=3); export RANDOM; unset TERM
greet() { cat <<END
hello $1
END
}; export -f greet
shopt -s nullglob; shopt -u sourcepath; alias ll='ls -l'; enable -n test; ulimit -n 99; complete -W 'a b' c
