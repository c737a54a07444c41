"""`master`'s net beside ONNX Runtime and the processor's peak. Each function returns a rate on one core."""

import ctypes
import time
from functools import cache

import numpy as np
import onnxruntime
import rates
from llvmlite import binding, ir
from numba.core import cgutils
from onnx import TensorProto, helper, numpy_helper

from guinote.engine.kernel.net import layout
from guinote.engine.kernel.net.int8 import dot_product
from guinote.engine.nets.file import Net
from guinote.engine.play.driver import Dealer
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, new_dealer

_GAMES = 1024


def _net() -> Net:
    return side("master").policies[0]._strategy.net_for(rates.RULES).net


@cache
def _decisions_a_game() -> float:
    """Counted by a training tape with no room. Forced cards are not decisions."""
    program = new_dealer(Table(rates.RULES, (side("master"),) * 2)).program
    tape, seats = np.zeros((1, layout.TAPE_SIZE), np.int64), program.nets.seats.copy()
    seats[:, layout.MODE] = layout.EXPLORING
    Dealer(rates.RULES, program._replace(nets=program.nets._replace(seats=seats, tape=tape))).play(1, range(_GAMES), 0)
    return tape[0, 0] / _GAMES


def decisions() -> float:
    """In whole games, so with the inputs, the rules and the statistics."""
    return _decisions_a_game() * rates.compare("master", "master", 50_000)


def multiply_adds() -> float:
    """Those of the dense layers alone: the first layer only adds."""
    return sum(weights.size for weights, _ in _net().layers) * decisions()


@cache
def _session() -> onnxruntime.InferenceSession:
    """The net as trained, in int8 from end to end. It is spared the biases, and saturation is its ReLU."""
    nodes, constants = [], {"scale": np.float32(0.05), "unsigned": np.uint8(0), "signed": np.int8(0)}
    for layer in range(len(_net().layers) + 1):
        weights = _net().arrays[f"floats/actor.{layer}.weight"].T.astype(np.float32)
        step = constants[f"step{layer}"] = np.abs(weights).max() / np.float32(127)
        constants[f"w{layer}"] = np.round(weights / step).astype(np.int8)
        given = [f"x{layer}", "scale", "unsigned", f"w{layer}", f"step{layer}", "signed", "scale", "unsigned"]
        nodes.append(helper.make_node("QLinearMatMul", given, [f"x{layer + 1}"]))
    first, last = (
        helper.make_tensor_value_info(name, TensorProto.UINT8, [None, width])
        for name, width in (("x0", len(constants["w0"])), (f"x{len(nodes)}", layout.OUTPUTS))
    )
    stored = [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "master", [first], [last], stored)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def onnx_runtime(rows: int = 1 << 18) -> float:
    """On inputs already encoded, at whichever batch size suits it best."""
    session, best = _session(), 0.0
    for batch in (128, 1024):
        inputs = np.random.default_rng(1).integers(0, 2, (batch, session.get_inputs()[0].shape[1]), np.uint8)
        start = time.perf_counter()
        for _ in range(rows // batch):
            session.run(None, {"x0": inputs})
        best = max(best, rows / (time.perf_counter() - start))
    return best


def peak(turns: int = 20_000_000, registers: int = 13) -> float:
    """Multiply-adds of bytes, by the kernel's own dot product on registers alone."""
    name, features = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    dot = dot_product(name, features)
    vector, module = ir.VectorType(ir.IntType(32), dot.size), ir.Module()
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), [vector.as_pointer()]), "spin")
    builder = ir.IRBuilder(function.append_basic_block())
    places = [builder.gep(function.args[0], [ir.IntType(32)(register)]) for register in range(registers)]
    loaded = [builder.load(place, align=1) for place in places]
    weights, sums = loaded[: dot.fours], [cgutils.alloca_once_value(builder, first) for first in loaded[dot.fours :]]
    with cgutils.for_range(builder, ir.IntType(64)(turns)):
        for total in sums:  # each is its own input, so that nothing can be taken out of the loop
            builder.store(dot.add(builder, value := builder.load(total), [value] * dot.fours, weights), total)
    for total, place in zip(sums, places, strict=False):
        builder.store(builder.load(total), place, align=1)
    builder.ret_void()
    machine = binding.Target.from_default_triple().create_target_machine(name, features, opt=3)
    code, passes = binding.parse_assembly(str(module)), binding.create_pipeline_tuning_options(speed_level=2)
    optimiser = binding.create_pass_builder(machine, passes)
    optimiser.getModulePassManager().run(code, optimiser)
    engine = binding.create_mcjit_compiler(code, machine)
    engine.finalize_object()
    spin, room = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("spin")), np.ones(1024, np.int32)
    start = time.perf_counter()
    spin(room.ctypes.data)
    return turns * len(sums) * 4 * dot.size * dot.fours / (time.perf_counter() - start)
