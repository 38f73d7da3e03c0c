"""A small shop, recorded in the forms of both data sets."""

import io
import json

import pyarrow
import pyarrow.parquet
from PIL import Image

HTML = """<html backend_node_id="100"><body backend_node_id="101">
<h1 backend_node_id="102"><text backend_node_id="103">Tea shop</text></h1>
<a backend_node_id="110"><img backend_node_id="111" alt="Home"/></a>
<input backend_node_id="120" type="text" placeholder="Search" input_value="mint"/>
<select backend_node_id="130" name="Size">
  <option backend_node_id="131"><text backend_node_id="132">Small</text></option>
  <option backend_node_id="133"><text backend_node_id="134">Extra large</text></option>
</select>
<button backend_node_id="7"><span backend_node_id="141"><text backend_node_id="142">Go</text></span></button>
<ul backend_node_id="150"><li backend_node_id="151"><text backend_node_id="152">Green tea</text>
  <button backend_node_id="153"><text backend_node_id="154">Buy</text></button></li></ul>
</body></html>"""  # noqa: E501
NODES = {
    "110": ("a", "0,0,40,40"),
    "120": ("input", "50,50,200,30"),
    "130": ("select", "260,50,100,30"),
    "7": ("button", "370,50,60.5,30"),
    "141": ("span", "390,55,20,20"),
    "153": ("button", "200,100,60,30"),
}
# A task's goal, and for each step its target, operation, value and line of history.
TASKS = {
    "tea": (
        "Search for extra large green tea",
        [
            ("120", "TYPE", "green tea", "[textbox]  Search -> TYPE: green tea"),
            ("130", "SELECT", "Extra large", "[combobox]  Size -> SELECT: Extra large"),
            ("7", "CLICK", "", "[button]  Go -> CLICK"),
        ],
    ),
    "buy": ("Buy the green tea", [("153", "CLICK", "", "[button]  Buy -> CLICK")]),
    "lost": (
        "Go home by the banner",
        [
            (None, "CLICK", "", "[img]  Banner -> CLICK"),
            ("110", "CLICK", "", "[link]  Home -> CLICK"),
        ],
    ),
}


def candidate(node, is_target=False):
    tag, box = NODES[node]
    attributes = {"backend_node_id": node, "bounding_box_rect": box}
    attributes |= {"data_pw_testid_buckeye": "giveaway"} if is_target else {}
    flags = {"is_original_target": True, "is_top_level_target": True} if is_target else {}
    return {"tag": tag, "backend_node_id": node, "attributes": json.dumps(attributes), **flags}


def action(uid, target, op, value):
    return {
        "action_uid": uid,
        "raw_html": HTML.replace(f'"{target}"', f'"{target}" data_pw_testid_buckeye="giveaway"'),
        "cleaned_html": HTML,
        "operation": {"op": op, "original_op": op, "value": value},
        "pos_candidates": [candidate(target, is_target=True)] if target else [],
        "neg_candidates": [candidate(node) for node in NODES if node != target],
    }


def tasks():
    return [
        {
            "annotation_id": name,
            "website": "teashop",
            "domain": "Shopping",
            "subdomain": "Food",
            "confirmed_task": goal,
            "action_reprs": [step[3] for step in steps],
            "actions": [action(f"{name}{n}", *step[:3]) for n, step in enumerate(steps)],
        }
        for name, (goal, steps) in TASKS.items()
    ]


def picture(kind="JPEG", size=(640, 480)):
    content = io.BytesIO()
    Image.new("RGB", size, "green").save(content, kind)
    return content.getvalue()


def flattened(nested, screenshot=None):
    return [
        {
            **{name: value for name, value in task.items() if name != "actions"},
            **step,
            "operation": json.dumps(step["operation"]),
            "pos_candidates": [*map(json.dumps, step["pos_candidates"])],
            "neg_candidates": [*map(json.dumps, step["neg_candidates"])],
            "screenshot": {"bytes": screenshot or picture(), "path": None},
            "target_action_index": str(index),
            "target_action_reprs": task["action_reprs"][index],
        }
        for task in nested
        for index, step in enumerate(task["actions"])
    ]


def write_json(folder, content=None):
    (folder / "shop.json").write_text(json.dumps(tasks() if content is None else content))
    return f"mind2web:{folder / 'shop.json'}"


def write_parquet(folder, rows=None, name="shop.parquet"):
    pyarrow.parquet.write_table(
        pyarrow.Table.from_pylist(rows or flattened(tasks())), folder / name
    )
    return f"mind2web:{folder / name}"
