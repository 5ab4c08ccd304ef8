import shutil

import pytest

import paraph
from paraph.evaluation.sets import split_sets
from paraph.places import Place


def takes(items):
    return {int(item.source.split("-")[-2]) for item in items}


def test_the_first_writers_and_references_are_taken_from_pooled_sets_in_turn(labelled, other_labelled):
    (split,) = split_sets([Place.of(labelled), Place.of(other_labelled)], "fixed", 2, 3)
    assert [item.writer for item in split.references[::2]] == ["first/000", "second/000", "first/001"]
    assert takes(split.references) == {0, 1}
    assert len(split.questioned) == 3 * 5


def test_a_rotation_tests_each_third_on_the_other_two(labelled):
    folds = split_sets([Place.of(labelled)], "rotation", 4, None)
    assert [(takes(fold.references), takes(fold.questioned)) for fold in folds] == [
        ({0, 1, 2, 3}, {4, 5}),
        ({2, 3, 4, 5}, {0, 1}),
        ({0, 1, 4, 5}, {2, 3}),
    ]
    assert {item.extra["truth"] for fold in folds for item in fold.questioned} == {"genuine"}


def test_a_table_saved_by_a_spreadsheet_is_read_and_its_boxes_are_not_used(labelled, tmp_path):
    folder = shutil.copytree(labelled, tmp_path / "set")
    rows = ["Path; Writer; Truth;x0;y0;x1;y1", "0-4-False.png;000;Genuine ;1;1;9;9", "", "0-5-False.png;000;"]
    (folder / "questioned.csv").write_text("\r\n".join([*rows, ""]), encoding="utf-8-sig")
    (item,) = split_sets([Place.of(folder)], "fixed", 4, None)[0].questioned
    assert (item.writer, item.extra, item.box) == ("000", {"truth": "genuine"}, None)


@pytest.mark.parametrize(
    ("questioned", "options", "message"),
    [
        ("path,writer\na.png,000", {}, "no `truth` column"),
        ("path,writer,truth", {}, "has no rows"),
        ("path,writer,truth\na.png,000,fake", {}, "the truth 'fake'"),
        ("path,writer,truth\na.png,,genuine", {}, "has no writer"),
        ("path,writer,truth\na.png,000,genuine", {}, "missing, such as .*a.png"),
        ("path,writer,truth\na.png,000,unlabelled", {}, "No labelled item"),
        (None, {"protocol": "rotation"}, "No writer has the 15"),
        (None, {"protocol": "rotation", "references": 3}, "even number"),
        (None, {"references": 0}, "at least one"),
        (None, {"sweep": {"cost": 3}}, "list of values"),
        (None, {"sweep": {"colour": [1]}}, "no parameter 'colour'"),
    ],
)
def test_a_fault_is_named_before_any_work(labelled, tmp_path, questioned, options, message):
    folder = shutil.copytree(labelled, tmp_path / "set")
    if questioned:
        (folder / "questioned.csv").write_text(questioned)
    with pytest.raises(paraph.ParaphError, match=message):
        paraph.evaluate(folder, workspace=tmp_path / "workspace", **options)
    assert not (tmp_path / "workspace").exists()
