#!/bin/sh
# Makes what the stored searches ran on. Journals hold digests of these files, so none may change.
set -eu

echo 7 >ref.csv
for n in 0 1 2 3 4 5 6 7 8 9; do
    mkdir -p "hist/r$n"
    case $n in
    2) echo 'exit 3' ;;
    [0-5]) echo 'echo total=7' ;;
    *) echo 'echo total=8' ;;
    esac >"hist/r$n/pipeline.py"
done

seq 12 >builds
cat >judge.sh <<'END'
#!/bin/sh
n=${1:-$(cat n)}
[ "$n" != 6 ] || exit 125
[ "$n" -lt 9 ] || { echo "broken at $n"; exit 1; }
END
chmod +x judge.sh

export GIT_AUTHOR_NAME=firstbad GIT_AUTHOR_EMAIL=firstbad@example.invalid
export GIT_COMMITTER_NAME=firstbad GIT_COMMITTER_EMAIL=firstbad@example.invalid
export GIT_AUTHOR_DATE='1700000000 +0100' GIT_COMMITTER_DATE='1700000000 +0100'
git init -q repo
for n in $(seq 12); do
    echo "$n" >repo/n
    git -C repo add n
    git -C repo commit -qm "Step $n"
done

{ echo id,word; seq 40 | sed 's/$/,fine/; 7s/fine/oops/; 30s/fine/oops/; 20s/20/5/; 6G'; } >rows.csv
gzip -k rows.csv
tr , ';' <rows.csv >semicolons.csv
cat >load.sh <<'END'
! grep oops "$1"
END
