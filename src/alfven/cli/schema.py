import json


def schema() -> None:
    """Print the JSON Schema of a case, for editors."""
    from alfven.driver.manual import json_schema

    print(json.dumps(json_schema(), indent=1))
