"""Which files a shell line writes, as locks, workspace rules and the gate's `paths` see it."""

import os
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from akashic_aurora.shell.parser import Lexer, known_values
from akashic_aurora.shell.writes import written

FILE = "my src/a.py"
WRITES = r"""
rm my\ src/a.py
cd my\ src && command rm a.py
cd my\ src; sudo -u me rm a.py
cd my\ src; sudo -Eu me nice -n 5 timeout -s KILL 5 env -u X A=1 rm a.py
env -C 'my src' rm a.py
uv run --with x sed -i s/a/b/ 'my src/a.py'
eval "rm 'my src/a.py'"
bash -euo pipefail -c 'cd "my src" && : > a.py'
sh -c 'rm "$1"' _ 'my src/a.py'
F='my src/a.py'; echo x >> "$F"
for f in b.py 'my src/a.py' c.py; do sed -i s/a/b/ "$f"; done
for f in */*.py; do mv "$f" "${f%.py}.txt"; done
for d in docs my*; do (cd "$d" && touch a.py); done
cd my\ src; for f in $(ls); do rm "$f"; done
cd my\ src; ls | while read -r f; do rm "$f"; done
cd my\ src; ls a.py | xargs sed -i s/a/b/
cd my\ src; echo a.py | xargs -I{} cp ../b.py {}
cd my\ src; rm $(find . -name '*.py')
find my\ src -type f -delete
find . -name '*.txt' -o -name '*.py' -delete
find . \( -name a.py -o -name x \) -print0 | sort -z | xargs -0 -n 1 rm
find . -name '*.py' -exec sed -i s/a/b/ {} +
find . -name '*.py' -exec sh -c 'echo > "$1"' _ {} \;
find . -type d -name 'my*' -exec rm -rf {} +
find . -name a.py | xargs mv -t docs
grep -rl 'old_name' . | xargs sed -i s/old/new/
rg -l 'nothing|old_\w+' -g '*.py' | xargs perl -pi -e s/a/b/
git ls-files '*.py' | xargs sed -Ei.bak -e s/a/b/
git --no-pager -c a=b -C my\ src rm -f a.py
git checkout -- '*.py'
git restore -SW my\ src
rm my\ src/[ab].py
cp --target-directory='my src' other/a.py
sort -o 'my src/a.py' b.py
gawk -i inplace 1 'my src/a.py'
rsync -a other/ my\ src/ --exclude x
echo "$(rm my\ src/a.py)"
gzip my\ src/a.py
[[ -f b.py ]] > my\ src/a.py
"""
READS = r"""
git rm -n my\ src/a.py
git rm -rn my\ src
git -C my\ src mv --dry-run a.py b.py
git clean -n
rsync -an --delete other/ my\ src/
rsync -a --delete docs/ out/ --exclude my\ src
rsync -a --delete docs my\ src/
patch --dry-run my\ src/a.py fix.diff
command -v rm my\ src/a.py
rm my\ src
ssh host "rm '$PWD/my src/a.py'"
find . -name '*.pyc' -delete
find . -name '*.py' -not -path './my src/*' -delete
find . -path './my src' -prune -o -name '*.py' -exec rm {} +
find . -maxdepth 1 -type f -delete
find . -empty -delete
find . -name '*.py' -exec grep -l x {} +
find . -name '*.py' -exec cp {} docs \;
find . -name '*.py' | grep -v src | xargs rm
grep -rl absent . | xargs sed -i s/a/b/
grep -rl old_name --include '*.md' . | xargs sed -i s/a/b/
ls my\ src/a.py | xargs wc -l
echo docs | xargs cp b.py my\ src/a.py
for f in my\ src/*.py; do cp "$f" "$f.bak"; done
for f in my\ src/*.py; do rm "${f%.py}"; done
perl -Mstrict -ne print my\ src/a.py
gzip -k my\ src/a.py
[[ b > my\ src/a.py ]]
files=(rm 'my src/a.py')
"""


@pytest.mark.parametrize("command", (WRITES + READS).replace("\n\n", "\n").strip().split("\n"))
def test_a_write_is_seen_however_it_is_spelt_and_a_read_is_none(tmp_path, command):
    for name in (FILE, "b.py", "docs/x.md", "other/a.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("old_name = 1\n")
    file = tmp_path / FILE
    paths = [(os.path.realpath(path), whole) for path, whole in written(command, str(tmp_path))]
    hit = any(path == str(file) or (whole and file.is_relative_to(path)) for path, whole in paths)
    assert hit == (command in WRITES.split("\n"))


# Each is tried for real, in a scratch repository, to see which files it changes.
UNNAMED = """git stash; git stash -u; git stash -a; git stash push -m why -- src; git stash list
git stash -- b.py; git -C src stash; git stash save a message; git stash pop; git stash show
git reset --hard; cd src && git reset --hard HEAD~1; git reset --soft HEAD~1; git reset
git clean -f; git clean -fd; git clean -fdx; git clean -fdX; git clean -fd -e new.py; git clean -nd
cd src && git clean -fd; git clean -f fresh; git checkout -f; git switch --discard-changes main
git checkout -b topic; git checkout -f b.py; git apply .git/p; git apply --check .git/p
patch -p1 < .git/p; cat .git/p | git apply
cd src && cd "$(git rev-parse --show-toplevel)" && echo x > b.py"""


@pytest.mark.parametrize("command", UNNAMED.replace("\n", "; ").split("; "))
def test_the_files_that_git_changes_unnamed_are_those_foreseen(repo, command):
    def run(line):
        names = {
            f"GIT_{who}_{x}": "a" for who in ("AUTHOR", "COMMITTER") for x in ("NAME", "EMAIL")
        }
        env = os.environ | names | {"PATH": os.environ["PATH"] + os.pathsep + os.defpath}
        subprocess.run(["sh", "-ec", line], cwd=repo.root, env=env, check=True)

    if command.startswith("patch") and not shutil.which("patch", path=os.defpath):
        pytest.skip("needs patch")

    def contents():
        files = (each for each in repo.root.rglob("*.*") if ".git" not in each.parts)
        return {each: each.read_text() for each in files}

    run(
        "git checkout -qB main; mkdir src fresh out; echo out > .gitignore;"
        " for f in src/a.py src/old.py b.py c.py same.py; do echo 1 > $f; done;"
        " git add .; git commit -qm one; echo 2 > src/old.py; git commit -qam two;"
        " echo 2 > c.py; git diff > .git/p; git stash -q; touch -t 200001010000 same.py;"
        " for f in src/a.py b.py src/new.py fresh/n.py out/o.js; do echo 3 > $f; done"
    )
    before, foreseen = contents(), [*written(command, str(repo.root))]
    run(command)
    after = contents()
    assert {each for each in before if before[each] != after.get(each)} == {
        each for each in before for path, _ in foreseen if each.is_relative_to(path)
    }


@given(
    st.lists(
        st.sampled_from(
            [
                *"'\"`$(){}|&;<>\\\n *=!",
                "<<E",
                "$f",
                "for f in a b; do ",
                "done",
                "find ",
                "-o ",
                "-exec ",
                "xargs ",
                "rm ",
                "grep -l ",
                "git ",
            ]
        )
    )
)
def test_any_line_can_be_read_and_each_word_knows_its_place(parts):
    line = "".join(parts)
    assert all(os.path.isabs(path) for path, _ in written(line, "/nowhere"))
    words = [word for each in Lexer(line, known_values()).commands() for word in each.words]
    assert all(0 <= word.start < word.end <= len(line) for word in words)


@given(
    st.lists(
        st.sampled_from(["a", " ", "\\ ", "'b \\c'", '"d\\e \\" $v"', "${v}", "${e}", '""', "\\;"])
    )
)
def test_words_are_split_as_bash_splits_them(parts):
    line = "v='x y'; e=; printf '%s\\n' first " + "".join(parts)
    printed = subprocess.run(["bash", "-c", line], capture_output=True, text=True, check=True)
    assert Lexer(line, known_values()).commands()[-1].words[2:] == printed.stdout.splitlines()
