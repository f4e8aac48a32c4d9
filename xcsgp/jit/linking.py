"""Have numba optimize an entry point and its kernels once, as a whole program.

By itself numba optimizes each kernel together with all that it calls, and generates machine code
for it, at every level of the call tree. That takes longer; docs/performance.md has the times.
This overrides numba's private methods, so it is used only on the release that CI has tried.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Part(JITCodeLibrary):
    """A kernel's code. It is only ever linked into an entry point, and never run by itself."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _Whole(JITCodeLibrary):
    """An entry point's code, to which its kernels are private."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        # numba would run a first round of passes to prune reference counts, of which we have none.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class KernelCompiler(Compiler):
    library_class: type[JITCodeLibrary] = _Part

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(
            self.state.targetctx.codegen(), function.__qualname__
        )
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class EntryPointCompiler(KernelCompiler):
    library_class = _Whole
