"""The dispatcher and an option's choices, tried on kitchen.c."""

import subprocess

import pytest


@pytest.fixture
def kitchen(build):
    def run(*words):
        done = subprocess.run([build / "tests/kitchen", *words], capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr

    return run


def test_a_subcommand_gets_its_arguments_and_gives_its_status(kitchen):
    assert kitchen("boil", "a", "--heat=high", "--spices", "salt,pepper", "--", "-h") == (
        0,
        "1 salt+pepper a+-h\n",
    )
    assert kitchen("rest") == (1, "0  \n")


def test_the_overview_lists_each_subcommand_with_its_first_line(kitchen):
    status, text = kitchen()
    assert status == 0 and "Makes meals." in text
    assert text.partition("Commands:")[2].split() == ["boil", "Boils", "files", "rest", "Does", "nothing."]
    assert kitchen("help") == kitchen("--help") == kitchen("-h") == (0, text)
    assert kitchen("--version")[1].startswith("kitchen (kernlap) ")


def test_help_for_a_subcommand_is_its_own_and_lists_the_choices(kitchen):
    status, text = kitchen("help", "boil")
    assert (status, text) == kitchen("boil", "--help")
    assert status == 0 and text.startswith("Usage: kitchen boil FILE...") and "choices: low, high" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("biol", 'kitchen: unknown command "biol"; did you mean "boil"?'),
        ("help biol", 'kitchen: unknown command "biol"; did you mean "boil"?'),
        ("--heat low boil", 'kitchen: unknown command "--heat"; choose from boil, rest'),
        ("boil --heat hihg", 'kitchen boil: --heat: "hihg" is unknown; did you mean "high"?'),
        ("boil --heat=", 'kitchen boil: --heat: "" is unknown; choose from low, high'),
        ("boil --spices salt,mint", 'kitchen boil: --spices: "mint" is unknown; choose from salt, pepper'),
    ],
)
def test_an_unknown_word_gets_the_nearest_or_all_the_names(kitchen, words, message):
    assert kitchen(*words.split()) == (2, message + "\n")
