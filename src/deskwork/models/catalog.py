"""From the name given to `--model` to a model. The heavy libraries load only when one opens."""

from importlib.util import find_spec

from deskwork.core.agent import AgentOptions
from deskwork.core.errors import UsageError
from deskwork.models.endpoint import LOCAL, find_endpoint, split_model
from deskwork.models.model import Model
from deskwork.models.prices import Tariff


def check_model(options: AgentOptions) -> None:
    """Raise `UsageError` for whatever can be known to be wrong without asking the model."""
    provider, _ = split_model(options)
    Tariff.of(options)
    if options.ranker:
        _check_local_extra("--ranker")
    if provider != LOCAL:
        find_endpoint(options)
        if provider == "bedrock" and not find_spec("boto3"):
            raise UsageError(
                "A bedrock: model needs boto3. In Deskwork's checkout: pip install -e '.[bedrock]'"
            )
    elif options.base_url:
        raise UsageError("A local: model runs in this process, so --base-url does not apply.")
    elif options.effort or options.model_options:
        raise UsageError("A local: model takes neither --effort nor --model-option.")
    else:
        _check_local_extra("A local: model")


def open_model(options: AgentOptions) -> Model:
    """Cheap to call for each episode, since connections and weights are shared in a process."""
    check_model(options)
    provider, name = split_model(options)
    if provider == LOCAL:
        from deskwork.models.local import LocalModel

        return LocalModel(name, options)
    from deskwork.models.remote import RemoteModel

    return RemoteModel(find_endpoint(options), options)


def price_is_known(options: AgentOptions) -> bool:
    """Whether calls will have a cost, without which a limit on spending cannot be kept."""
    return Tariff.of(options).known


def _check_local_extra(needer: str) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise UsageError(
            f"{needer} needs PyTorch and Transformers. In Deskwork's checkout, install them "
            "with: pip install -e '.[local]'"
        )
