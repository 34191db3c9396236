# The environment of the operator's pods. Only the lab needs it, to lead the AWS SDK to the lab's cloud.
apiVersion: v1
kind: Secret
metadata:
  name: slipway-env
  namespace: slipway-system
stringData:
  AWS_ENDPOINT_URL: http://10.77.0.1:7080
  AWS_EC2_METADATA_SERVICE_ENDPOINT: http://10.77.0.1:7080
  AWS_REGION: eu-west-1
