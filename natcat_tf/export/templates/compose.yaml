name: natcat-$project
services:
  serving:
    image: tensorflow/serving:2.21.0
    command:
      - --model_config_file=/models/$name/models.config
      - --enable_batching=true
      - --batching_parameters_file=/models/$name/batching.config
      - --rest_api_timeout_in_ms=300000
    # The server has no authentication, so only this machine may reach it.
    ports:
      - "127.0.0.1:8500:8500" # gRPC
      - "127.0.0.1:8501:8501" # REST
    volumes:
      - ".:/models/$name:ro"
