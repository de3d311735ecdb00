import subprocess

import pytest

from leakcheck.report.fixes import mechanical_diff

SPLIT = "a, b, c, d = train_test_split(X, y)\n"
SMOTE = "X, y = sm.fit_resample(X, y)\n"
SCALE = "X = sc.fit_transform(X)\n"
REFIT = "a = sc.fit_transform(a)\nb = sc.fit_transform(b)\n"

FIXED = [
    ("resample-before-split", 1, SMOTE + SPLIT, SPLIT + "a, c = sm.fit_resample(a, c)\n"),
    ("resample-before-split", 1, SMOTE + SPLIT[:-1], SPLIT + "a, c = sm.fit_resample(a, c)\n"),
    (
        "resample-before-split",
        3,
        "def f(X, y):\n\tXr, yr = SMOTE(k=3).fit_resample(\n\t\tX, y)\n\tprint('é')\n"
        "\ta, b, c, d = train_test_split(Xr, yr,\n\t\tstratify=yr)  # é\n",
        "def f(X, y):\n\tprint('é')\n\ta, b, c, d = train_test_split(X, y,\n\t\tstratify=y)  # é\n"
        "\ta, c = SMOTE(k=3).fit_resample(a, c)\n",
    ),
    (
        "fit-before-split",
        1,
        (SCALE + SPLIT).replace("\n", "\r\n"),
        (SPLIT + "a = sc.fit_transform(a)\nb = sc.transform(b)\n").replace("\n", "\r\n"),
    ),
    (
        "selection-before-split",
        2,
        "transformer = 0\nZ = SelectKBest(k=5).fit_transform(X, y)\na, b, c, d = train_test_split(Z, y)\n",
        f"transformer = 0\n{SPLIT}train_transformer = SelectKBest(k=5)\n"
        "a = train_transformer.fit_transform(a, c)\nb = train_transformer.transform(b)\n",
    ),
    (
        "resample-before-split",
        1,
        "P, q = sm.fit_resample(X, y)\nm = SVC()\nprint(cross_val_score(m, P, q, cv=5))\n",
        "from imblearn.pipeline import make_pipeline\nm = SVC()\n"
        "print(cross_val_score(make_pipeline(sm, m), X, y, cv=5))\n",
    ),
    (
        "fit-before-split",
        1,
        "X = PCA().fit_transform(X)\ns = cross_validate(make_pipeline(sm, m), X, y)\n",
        "from sklearn.pipeline import make_pipeline as make_sklearn_pipeline\n"
        "s = cross_validate(make_sklearn_pipeline(PCA(), make_pipeline(sm, m)), X, y)\n",
    ),
    ("refit-on-test", 2, REFIT, "a = sc.fit_transform(a)\nb = sc.transform(b)\n"),
    ("refit-on-test", 2, "k.fit(a, c)\né = f(k.fit_transform(b, d))\n", "k.fit(a, c)\né = f(k.transform(b))\n"),
    ("test-set-resampled", 2, SPLIT + "b, d = sm.fit_resample(b, d)\n", SPLIT),
    ("test-set-resampled", 1, "e, f = sm.fit_resample(b, d)\n", "e, f = b, d\n"),
    ("swapped-metric-arguments", 1, "m.f1_score(p > 1, d, average='x')\n", "m.f1_score(d, p > 1, average='x')\n"),
    ("swapped-metric-arguments", 1, "r2_score(y_true=p, y_pred=d)\n", "r2_score(y_true=d, y_pred=p)\n"),
    ("swapped-metric-arguments", 1, 'print(f"é {r2_score(p, d):.2f}")\n', 'print(f"é {r2_score(d, p):.2f}")\n'),
]


@pytest.mark.parametrize(("rule", "line", "before", "after"), FIXED)
def test_git_applies_the_diff_and_gets_the_fixed_code(tmp_path, rule, line, before, after):
    (tmp_path / "p.py").write_bytes(before.encode())
    diff = mechanical_diff(before, "p.py", rule, line, literals=True)
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply", "-"], input=diff.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "p.py").read_bytes().decode() == after


UNSURE = {
    "no split": ("resample-before-split", 1, SMOTE + "m.fit(X, y)\n"),
    "two cross-validations": ("resample-before-split", 1, SMOTE + "cross_val_score(m, X, y)\n" * 2),
    "groups": ("resample-before-split", 1, SMOTE + "cross_val_score(m, X, y, groups=g)\n"),
    "left unfitted": ("fit-before-split", 1, SCALE + "cross_val_score(m, X, y)\nprint(sc.mean_)\n"),
    "a step between": ("resample-before-split", 1, SMOTE + SCALE + SPLIT),
    "split again": ("resample-before-split", 1, SMOTE + SPLIT + "cross_val_score(m, a, c)\n"),
    "another table is split": ("resample-before-split", 1, SMOTE + SPLIT.replace("X", "Z")),
    "a name would vanish": ("resample-before-split", 1, "X, y = sm.fit_resample(P, q)\n" + SPLIT + "print(y)\n"),
    "a shared line": ("resample-before-split", 1, "n = 1; " + SMOTE + SPLIT),
    "a split in a loop": ("resample-before-split", 1, SMOTE + "for s in seeds:\n    " + SPLIT),
    "used later": ("fit-before-split", 1, SCALE + SPLIT + "m.fit(X, y)\n"),
    "used by a function": ("fit-before-split", 2, "def f(): return X\n" + SCALE + SPLIT),
    "fitted state used between": ("fit-before-split", 1, SCALE + "print(sc.mean_)\n" + SPLIT),
    "no transform method": ("fit-before-split", 1, "X = TSNE().fit_transform(X)\n" + SPLIT),
    "a fresh transformer": ("refit-on-test", 2, REFIT.replace("sc", "Scaler()")),
    "never fitted": ("refit-on-test", 3, REFIT.replace("\nb", "\nsc = Scaler()\nb")),
    "reused": ("refit-on-test", 3, "c = sc.fit_transform(c)\n" + REFIT),
    "fitted per column": ("refit-on-test", 3, "for k in a:\n    " + REFIT),
    "a shared helper": ("test-set-resampled", 2, "def balance(X, y):\n    " + SMOTE + "    return X, y\n"),
    "only one is swapped": ("swapped-metric-arguments", 1, "print(f1_score(p, d), r2_score(d, p))\n"),
    "unpacked": ("swapped-metric-arguments", 1, "f1_score(*pair, d)\n"),
    "not mechanical": ("group-overlap", 1, SPLIT),
    "broken code": ("refit-on-test", 1, "def ("),
    "no such line": ("refit-on-test", 9, REFIT),
}


@pytest.mark.parametrize("case", UNSURE)
def test_no_diff_where_unsure(case):
    rule, line, source = UNSURE[case]
    assert mechanical_diff(source, "p.py", rule, line) is None


def test_a_cell_keeps_names_that_later_cells_may_need():
    source = "X, y = sm.fit_resample(P, q)\n" + SPLIT
    assert mechanical_diff(source, "p.py", "resample-before-split", 1)
    assert mechanical_diff(source, "p.ipynb", "resample-before-split", 1) is None


@pytest.mark.parametrize("gap", ["", "import os\n"])
def test_a_diff_gives_up_context_to_keep_an_id_out_and_still_applies(tmp_path, gap):
    start = "X = X[X.mrn != 4412907]\n" + gap
    (tmp_path / "p.py").write_text(start + SMOTE + SPLIT)
    diff = mechanical_diff(start + SMOTE + SPLIT, "p.py", "resample-before-split", start.count("\n") + 1)
    assert "4412907" not in diff
    subprocess.run(["git", "apply", "--unidiff-zero", "-"], input=diff, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "p.py").read_text() == start + SPLIT + "a, c = sm.fit_resample(a, c)\n"


def test_a_changed_line_is_quoted_without_its_id():
    diff = mechanical_diff("r2_score(p, d.drop(4412907))\n", "p.py", "swapped-metric-arguments", 1)
    assert diff.endswith("-r2_score(p, d.drop(***))\n+r2_score(d.drop(***), p)\n")
