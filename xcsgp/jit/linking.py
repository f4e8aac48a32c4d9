"""Have numba optimize an entry point and its kernels once, as a whole program.

By itself numba optimizes each kernel together with all that it calls, and generates machine code
for it, at every level of the call tree. That takes longer, as `benchmarks.short_cuts` shows.
This overrides numba's private methods, so it is used only on the release that CI has tried.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Part(JITCodeLibrary):
    """A kernel's code. It is only ever linked into an entry point, and never run by itself."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)
    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        """Its callees are not linked in, or each would be copied once for every caller."""
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """This is for a function of numba's own that calls a kernel, and needs it whole."""
        if self._shared_module is None:
            self._shared_module = self._final_module.clone()
            _link(self._shared_module, self._linking_libraries)
            for function in self._shared_module.functions:
                if not function.is_declaration and function.linkage.name == "external":
                    function.linkage = "linkonce_odr"
        return self._shared_module

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _Whole(JITCodeLibrary):
    """An entry point's code, to which its kernels are private."""

    _linking_libraries: list[JITCodeLibrary]

    def finalize(self) -> None:
        module = self._final_module
        own = {function.name for function in module.functions if not function.is_declaration}
        _link(module, self._linking_libraries)
        for function in module.functions:
            if not function.is_declaration and function.name not in own:
                function.linkage = "internal"
        self._linking_libraries = []
        super().finalize()

    def _optimize_final_module(self) -> None:
        # numba would run a first round of passes to prune reference counts, of which we have none.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _link(module: Any, libraries: list[JITCodeLibrary]) -> None:
    """Link in some libraries, and all that they call, each once and after a caller."""
    waiting, seen = list(libraries), set()
    for library in waiting:
        if library not in seen:
            seen.add(library)
            is_part = isinstance(library, _Part)
            waiting += library._linking_libraries * is_part
            source = library._final_module if is_part else library._get_module_for_linking()
            module.link_in(source, preserve=True)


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
