version: v2
lint:
  use:
    - STANDARD
  except:
    # The contract fixes the service's name, and both Predict calls take the same request.
    - SERVICE_SUFFIX
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
