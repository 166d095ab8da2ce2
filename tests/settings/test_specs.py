"""What holds for every setting, tested from the specs so that a new one is covered by itself."""

from dataclasses import fields

import pytest

from misslens.cli.commands import evaluate_parser
from misslens.cli.options import given_settings
from misslens.core.errors import InputError
from misslens.settings import kinds
from misslens.settings.settings import EXCLUSIVE_GROUPS, INCIDENT_SOURCES, SPECS, TOPICS, Settings
from misslens.settings.unused_options import unused_option_warnings

CANDIDATE_VALUES = ("0.5", "3", "15m", "UTC", "1,2,3,4", "tab", "4/day", "a=b", "low", "paper")
COUNTS = (1, 2, 3, 4)


def example_of(name):
    """A valid value that is not the default."""
    spec = SPECS[name]
    if spec.kind is kinds.FLAG:
        return True
    if spec.kind.control is kinds.Control.COLUMN_MENU:
        return ("a", "b")
    for candidate in (*spec.kind.choices, *CANDIDATE_VALUES):
        try:
            if spec.parse(candidate) != spec.default:
                return candidate
        except InputError:
            continue
    raise AssertionError(f"Add a value that suits {name} to CANDIDATE_VALUES.")


def stating(*names):
    return Settings().changed(**{name: example_of(name) for name in names})


def with_companions(name, but=None):
    """The name, with the names of settings that meet all its needs but one, and their needs in turn."""
    names = [name]
    for dependent in names:
        for need in SPECS[dependent].needs:
            if need != but and not need.is_met(names):
                names.append(need.any_of[0])
    return names


def every_need():
    for name, spec in SPECS.items():
        for need in spec.needs:
            yield pytest.param(name, need, id=f"{name}-{need.any_of[0]}")


def warning_texts(settings):
    return [warning.text for warning in unused_option_warnings(settings)]


def test_every_setting_is_declared_once_in_a_topic():
    declared = []
    for specs in TOPICS.values():
        declared += [spec.name for spec in specs]
    assert sorted(declared) == sorted(field.name for field in fields(Settings))


@pytest.mark.parametrize("name", SPECS)
def test_every_setting_has_an_option_with_help(name):
    spec = SPECS[name]
    parser = evaluate_parser()
    arguments = [spec.option] if spec.kind is kinds.FLAG else [spec.option, "x"]
    assert list(given_settings(parser.parse_args(arguments))) == [name]
    assert spec.help
    assert spec.label


def test_specs_refer_only_to_settings_that_exist():
    for spec in SPECS.values():
        assert spec.hidden_by in (None, *SPECS)
        for need in spec.needs:
            assert set(need.any_of) <= SPECS.keys()


def test_any_source_of_incidents_lets_them_be_counted():
    assert SPECS["unit"].needs[0].any_of == INCIDENT_SOURCES


@pytest.mark.parametrize("group", EXCLUSIVE_GROUPS.values(), ids="-".join)
def test_a_setting_displaces_the_rest_of_its_group(group):
    settings = Settings()
    for name in group:
        settings = settings.changed(**{name: example_of(name)})
        assert list(settings.stated()) == [name]


@pytest.mark.parametrize(("name", "need"), list(every_need()))
def test_an_unmet_need_is_refused_or_warned_about(name, need):
    settings = stating(*with_companions(name, but=need))
    option = SPECS[name].option
    if need.is_refused:
        with pytest.raises(InputError, match=f"{option} needs {need.options}"):
            settings.check()
    else:
        settings.check()
        assert f"{option} has no effect without {need.options}." in warning_texts(settings)


@pytest.mark.parametrize("name", SPECS)
def test_a_setting_with_its_companions_is_accepted_in_silence(name):
    settings = stating(*with_companions(name))
    settings.check()
    assert unused_option_warnings(settings) == []


@pytest.mark.parametrize(("name", "need"), list(every_need()))
def test_clearing_a_companion_clears_a_setting_only_if_it_was_its_parent(name, need):
    for companion in need.any_of:
        cleared = stating(name, companion).changed(**{companion: None})
        is_kept = name in cleared.stated()
        assert is_kept != need.is_parent


def test_a_setting_stays_while_it_has_another_parent():
    settings = stating("compare", "compare_file", "compare_threshold").changed(compare_file=None)
    assert settings == stating("compare", "compare_threshold")


def test_a_setting_stays_when_one_parent_displaces_another():
    settings = stating("incident", "deadline").changed(incident_runs=True)
    assert settings == stating("incident_runs", "deadline")


def test_a_setting_given_in_the_same_call_outlives_its_parent():
    settings = stating("capacity").changed(capacity=None, overload_factor=3)
    assert settings.stated() == {"overload_factor": 3}


def test_displacing_a_parent_clears_all_that_depended_on_it():
    settings = stating("held_out", "held_out_labels", "labels_id").changed(held_out_share=0.3)
    assert settings.stated() == {"held_out_share": 0.3}


def test_clearing_the_time_never_drops_a_filter():
    settings = stating("time", "from_", "until", "held_out_from", "day_first").changed(time=None)
    assert settings == stating("from_", "until", "held_out_from")


def test_an_unused_option_is_named_with_its_companion():
    [warning] = unused_option_warnings(Settings().changed(consensus="any", seed=7))
    assert warning.code == "option-unused"
    assert warning.text == "--consensus has no effect without --rater."


@pytest.mark.parametrize("name", SPECS)
def test_a_typed_matrix_accepts_a_setting_or_refuses_it_by_name(name):
    settings = stating(*with_companions(name)).changed(counts=COUNTS)
    if SPECS[name].works_on_typed_matrix:
        settings.check_for_typed_matrix()
        return
    with pytest.raises(InputError, match="A typed matrix has no columns, scores or threshold") as raised:
        settings.check_for_typed_matrix()
    assert SPECS[name].option in raised.value.cause


def test_a_typed_matrix_takes_costs_projections_and_words_for_the_report():
    costs = ("cost_fp", "cost_fn", "capacity", "overload_factor", "cost_unit", "cost_rationale")
    provenance = ("positive_means", "label_source", "labels_independent")
    report = ("title", "author", "conclusion", "paper", "without_section", "with_section")
    stating("counts", "prevalence", "beta", "metric", *costs, *provenance, *report).check_for_typed_matrix()
