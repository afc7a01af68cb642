import pytest
from jsonschema import Draft202012Validator


@pytest.mark.parametrize(
    "command",
    [
        "check --format=json --max-crapload=0",
        "check --format=json --static --shard=0/2",
        "mutate --format=json --mutagens=arithmetic",
        "mutate --format=json --estimate",
        "analyze --format=json",
        "analyze --format=json -v",
        "quality --format=json -v --min-contract-coverage=1",
        "docscan",
    ],
)
@pytest.mark.thorough
def test_real_output_meets_its_own_schema_and_the_common_one(shop, command):
    name, *arguments = command.split()
    document = shop.gaze(name, *arguments).json
    for schema in (shop.gaze("schema").json, shop.gaze("schema", name).json):
        Draft202012Validator(schema).validate(document)


def test_the_schema_is_valid_and_refuses_other_documents(shop):
    schema = shop.gaze("schema").json
    Draft202012Validator.check_schema(schema)
    document = shop.gaze("analyze", "--format=json").json
    document["results"][0]["side_effects"][0]["type"] = "Nonsense"
    assert not any(map(Draft202012Validator(schema).is_valid, [document, {}, [{}]]))


def test_an_unknown_command_has_no_schema(shop):
    result = shop.gaze("schema", "chekc")
    assert result.status == 2
    assert "name one of check" in result.stderr
