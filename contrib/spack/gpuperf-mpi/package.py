"""A Spack package. See docs/building.md."""

from pathlib import Path

from spack.package import any_combination_of, conflicts, depends_on, requires, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

# mypy: disable-error-code="misc"


# Not a CudaPackage, which rules out GCC 16 before CUDA 13.4. Spack cannot give a package a second
# GCC for the kernels, so configure finds that one on PATH.
class GpuperfMpi(AutotoolsPackage):
    """Acceptance tests and benchmarks for GPU clusters. Without CUDA, only gpuperf-report."""

    # There is no public download: the source is a checkout, or the tarball in the current folder.
    url = (Path.cwd() / "gpuperf-mpi-0.1.0.tar.gz").as_uri()
    version("0.1.0")

    variant("cuda", default=True, description="Build gpuperf-mpi as well as gpuperf-report")
    variant("nccl", default=True, when="+cuda", description="Build the nccl test")
    variant(
        "cuda_arch",
        values=any_combination_of(*CudaPackage.cuda_arch_values),
        sticky=True,
        when="+cuda",
        description="GPU architectures; none means all that nvcc knows from 70 up",
    )

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("autoconf", type="build")
    depends_on("automake", type="build")
    depends_on("libtool", type="build")  # Spack's autoreconf step insists on it
    depends_on("pkgconfig", type="build")
    depends_on("jansson")
    depends_on("libinih")
    depends_on("cuda@12:", when="+cuda")
    depends_on("hwloc@2.1:", when="+cuda")
    depends_on("mpi@3:", when="+cuda")
    depends_on("numactl", when="+cuda")
    depends_on("nccl@2.13:", when="+nccl")

    requires("%c=gcc@16:")
    conflicts("platform=darwin")

    def configure_args(self) -> list[str]:
        spec = self.spec
        if spec.satisfies("~cuda"):
            return ["--disable-gpuperf-mpi"]
        arguments = [
            f"--with-cuda={spec['cuda'].prefix}",
            f"--with-nccl={spec['nccl'].prefix if spec.satisfies('+nccl') else 'no'}",
            f"MPICC={spec['mpi'].mpicc}",
        ]
        if not spec.satisfies("cuda_arch=none"):
            arguments.append(f"--with-cuda-archs={' '.join(spec.variants['cuda_arch'].value)}")
        return arguments
