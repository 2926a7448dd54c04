dirs; umask; echo * new/*; cat new/* tool; test -x tool && echo runs
stat -c '%A %h %s %b %y %N' /tmp/d/*; stat -c %A /tmp/d
seq 5000 | cmp - /tmp/d/hard && cmp /tmp/d/link /tmp/d/copy && [ /tmp/d/long -ef /tmp/d/hard ] && echo same
od -An -tx1 /tmp/d/odd*; head -c 70004 /tmp/d/holes | tr -d '\0'
declare -p text number ref upper empty list map; echo ${TERM-no TERM} ${RANDOM@a}
bash -c 'greet you'
shopt -p nullglob sourcepath; alias; enable -n; ulimit -n; complete -p
