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

# A commit of three hunks, of which the second is at fault.
git init -q shop
seq 9 >shop/app
for n in 1 2 3 4 5 6 7 8; do
    echo "$n" >shop/n
    [ "$n" != 6 ] || seq 9 | sed '2s/$/ fine/; 7s/$/ oops/' >shop/app
    git -C shop add app n
    git -C shop commit -qm "Step $n"
done
cat >check.sh <<'END'
! grep oops app
END

seq 8 | sed 's/.*/lib&==1.0/' >old.txt
sed '2,7s/1.0$/2.0/' old.txt >new.txt
cat >pair.sh <<'END'
! { grep -qx "$2" "$1" && grep -qx "$3" "$1" && echo 'error: they clash'; }
END

words() { seq 12 | sed "s|.*|$1|; 7s/WORD/oops/; s/WORD/fine/"; }
{ echo '{"data": ['; words '{"id": &, "word": "WORD"},' | sed '$s/,$//'; echo ']}'; } >table.json
{ echo '<rows>'; words '<row id="&"><word>WORD</word></row>'; echo '</rows>'; } >table.xml
{ echo 'CREATE TABLE t (id, word);'; words "INSERT INTO t VALUES (&, 'WORD');"; } >table.sql
mkdir parts
{ echo id,word; words '&,WORD' | sed -n 1,4p; } >parts/part-2.csv
{ echo id,word; words '&,WORD' | sed -n 5,12p; } >parts/part-10.csv
# Stored, since no two versions of a packer need write the same bytes.
cp "$(dirname "$0")/rows.xlsx" "$(dirname "$0")/rows.zip" .
cat >unzip.sh <<'END'
python3 -m zipfile -e "$1" "$2" && ! grep -rho oops "$2"
END
cat >folder.sh <<'END'
! grep -rh oops "$1"
END
