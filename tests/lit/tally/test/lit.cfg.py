# ruff: noqa: F821
import os

import lit.formats
from lit.llvm import llvm_config

config.name = "tally"
config.suffixes = [".mlir"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.tally_build, "test")
config.available_features.add("marks")
config.environment["FILECHECK_OPTS"] = "--enable-var-scope"
llvm_config.use_default_substitutions()
llvm_config.add_tool_substitutions(["tally-opt"], [os.path.join(config.tally_build, "programs")])

# These two load only in a lit of before LLVM 23.
config.test_format = lit.formats.ShTest(execute_external=True)
lit_config.maxIndividualTestTime = 0
