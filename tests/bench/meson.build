# run.py loads these two from the build folder.
shared_module('host_cost', 'host_cost.cpp', dependencies: radialis_dep)
if have_cuda
  shared_module(
    'cuda_probe',
    'cuda_probe.cu',
    cuda_args: architecture_flags,
    dependencies: cudart_dep,
    link_language: 'cpp',
  )
endif
