project(
  'radialis',
  'c',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.7',
  default_options: [
    'buildtype=release',
    'b_ndebug=if-release',
    'warning_level=2',
    'c_std=c99',
    'cpp_std=c++17',
    'cuda_std=c++17',
  ],
)

cpp = meson.get_compiler('cpp')
have_cuda = add_languages('cuda', required: get_option('cuda'), native: false)

public_includes = include_directories('include')
private_includes = [public_includes, include_directories('src')]

# Each back end appends a dependency that brings in its objects.
backends = []
subdir('src/cpu')
if have_cuda
  subdir('cuda')
endif
subdir('src')

version_script = meson.current_source_dir() / 'src' / 'radialis.map'
radialis_lib = shared_library(
  'radialis',
  front_sources,
  include_directories: private_includes,
  dependencies: backends,
  link_language: 'cpp',
  # Unloading the library after an OpenMP region would crash, hence nodelete.
  link_args: ['-Wl,--version-script=' + version_script, '-Wl,-z,nodelete'],
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)
install_headers('include/radialis.h')
import('pkgconfig').generate(
  radialis_lib,
  description: 'Operators on distances between points, on a GPU or on the CPU',
)

radialis_dep = declare_dependency(link_with: radialis_lib, include_directories: public_includes)
meson.override_dependency('radialis', radialis_dep)

subdir('examples')
subdir('tests')
subdir('tests/bench')

summary('CUDA back end', have_cuda, bool_yn: true)
