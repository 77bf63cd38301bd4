"""ONNX Runtime, set up to report to nobody."""

import os
from typing import Any


def open_session(graph: bytes) -> Any:
    # The official builds send usage events to Microsoft, unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows has a second channel.
    options = onnxruntime.SessionOptions()
    # A post is too little work to share among threads; many posts are shared among processes.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = False  # It would keep the largest batch's memory for ever.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
