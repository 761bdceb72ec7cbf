# The peers of `make bench`. PyPI's torch would bring 6 GB of CUDA with it.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - pip
  - pytorch-cpu=2.14.1
  - cmake
  - pip:
      - diskcache # for llama-cpp-python, which native_llama.py builds
      - faiss-cpu==1.16.1
      - gguf==0.19.0
      - onnx==1.24.0
      - onnx-ir==1.2.0
      - onnxruntime==1.32.0
      - onnxruntime-genai==0.18.0
      - psutil
      - scikit-learn==1.10.0
      - tokenizers==0.23.3
      - transformers==5.27.1
