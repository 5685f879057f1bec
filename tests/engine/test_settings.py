import pytest

from testhint.problem import UsageProblem
from testhint.settings import Settings, read_settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bugdet = 3", "unknown key `bugdet`. The nearest valid key is `budget`"),
        ("HOOK_BUDGET = 3", "nearest valid key is `hook-budget`"),
        ('disable = ["suspicous-token"]', "for `disable`. The nearest valid value is `suspicious-token`"),
        ('fail-on = "warnings"', "nearest valid value is `warning`"),
        ('exclude = "legacy"', r"\$\.exclude"),
        ("budget = -1", r"\$\.budget"),
        ("budget = inf", r"\$\.budget"),
        ("budget =", "cannot be used"),
    ],
)
def test_wrong_settings_name_the_key(tmp_path, text, message):
    (tmp_path / ".testhint.toml").write_text(text)
    with pytest.raises(UsageProblem, match=message):
        read_settings(tmp_path)


@pytest.mark.parametrize(
    "pattern", ["src/old", "./src/old/", "/src/old", "src\\old", "**/old", "*/old/*.java"]
)
def test_a_folder_is_excluded_however_it_is_written(pattern):
    settings = Settings(exclude=(pattern,))
    assert (settings.excludes("src/old/A.java"), settings.excludes("src/older/A.java")) == (True, False)
