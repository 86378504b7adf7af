# Thirteen PyTorch models, each with an inference and a training row in every precision. See docs/benchmarks/models.md.
suite: models
command: [kernlap-models, --backend, "${backend}", --variant, "${variant}", --precision, "${precision}",
          --batch, "${batch}", --size, "${size}"]
rows: ["${variant}-inference", "${variant}-train"]
axes:
  precision: [fp32, fp16]
estimate: 3m
timeout: 20m
# Without PyTorch or the device, this stops the shard and says so.
health: [kernlap-models, --backend, "${backend}", --check]

# The size is an image's side, or a sequence's length.
variants:
  - &images
    name: resnet50
    axes: {batch: [128], size: [224]}
    platforms:
      cpu: {axes: {batch: [2], size: [64]}}
  - {<<: *images, name: resnet101}
  - {<<: *images, name: resnet152}
  - {<<: *images, name: densenet169}
  - {<<: *images, name: densenet201}
  - {<<: *images, name: vgg11}
  - {<<: *images, name: vgg13}
  - {<<: *images, name: vgg16}
  - {<<: *images, name: vgg19}
  - &bert
    name: bert-base
    axes: {batch: [8], size: [512]}
    platforms: &short-sequences
      cpu: {axes: {batch: [1], size: [16]}}
  - {<<: *bert, name: bert-large}
  - name: gpt2-small
    axes: {batch: [4], size: [512]}
    platforms: *short-sequences
  - name: lstm
    axes: {batch: [128], size: [512]}
    platforms: *short-sequences

platforms:
  h100:
    axes: {precision: [fp32, tf32, fp16]}
  b200:
    axes: {precision: [fp32, tf32, fp16]}
  mi350x:
  cpu:
    command: [kernlap-models, --backend, cpu, --variant, "${variant}", --precision, "${precision}",
              --batch, "${batch}", --size, "${size}", --warmup, 1, --steps, 3]
    estimate: 10s
    timeout: 3m
