# Generated from the Java types by ./dev generate. Do not edit.
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "clusters.slipway.dev"
spec:
  group: "slipway.dev"
  names:
    kind: "Cluster"
    categories:
    - "slipway"
    plural: "clusters"
    shortNames:
    - "swc"
    singular: "cluster"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: "Ready"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "Reason"
      priority: 0
      type: "string"
    - jsonPath: ".status.readyReplicas"
      name: "Serving"
      priority: 0
      type: "integer"
    - jsonPath: ".status.kubernetesVersion"
      name: "Version"
      priority: 0
      type: "string"
    - jsonPath: ".status.endpoint"
      name: "Endpoint"
      priority: 0
      type: "string"
    - jsonPath: ".status.home"
      name: "Home"
      priority: 0
      type: "boolean"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: "Message"
      priority: 1
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "A Kubernetes cluster for Machines to join: one that exists already, or a control plane that Slipway builds."
        properties:
          spec:
            description: "Set kubeconfigSecretName for a cluster that exists. To build a cluster, set controlPlane, kubernetesVersion and etcd."
            properties:
              controlPlane:
                description: "The control plane to build."
                properties:
                  apiServer:
                    description: "Additions to kube-apiserver."
                    properties:
                      args:
                        additionalProperties:
                          type: "string"
                        description: "More flags, by name without the dashes. They replace Slipway's defaults, but not its flags for keys, addresses and authorisation."
                        maxProperties: 64
                        type: "object"
                      files:
                        description: "Files for those flags to name, in /etc/kubernetes/COMPONENT/. For Secret content, use the NodeClass's files."
                        items:
                          properties:
                            content:
                              description: "The content, as text."
                              maxLength: 65536
                              type: "string"
                            name:
                              description: "The file's name, such as audit-policy.yaml."
                              maxLength: 63
                              pattern: "^[A-Za-z0-9][-A-Za-z0-9_.]*$"
                              type: "string"
                          required:
                          - "content"
                          - "name"
                          type: "object"
                        maxItems: 16
                        type: "array"
                    type: "object"
                  certificateNames:
                    description: "More DNS names and IP addresses for the API server's certificate, besides the endpoint's, the machine's and the Service's."
                    items:
                      type: "string"
                    maxItems: 32
                    type: "array"
                  controllerManager:
                    description: "Additions to kube-controller-manager."
                    properties:
                      args:
                        additionalProperties:
                          type: "string"
                        description: "More flags, by name without the dashes. They replace Slipway's defaults, but not its flags for keys, addresses and authorisation."
                        maxProperties: 64
                        type: "object"
                      files:
                        description: "Files for those flags to name, in /etc/kubernetes/COMPONENT/. For Secret content, use the NodeClass's files."
                        items:
                          properties:
                            content:
                              description: "The content, as text."
                              maxLength: 65536
                              type: "string"
                            name:
                              description: "The file's name, such as audit-policy.yaml."
                              maxLength: 63
                              pattern: "^[A-Za-z0-9][-A-Za-z0-9_.]*$"
                              type: "string"
                          required:
                          - "content"
                          - "name"
                          type: "object"
                        maxItems: 16
                        type: "array"
                    type: "object"
                  endpoint:
                    description: "Your load balancer or a virtual IP, through which kubelets and people reach the API."
                    properties:
                      aws:
                        description: "The AWS target group to keep the machines in. With none of aws, gce, azure and virtualIP, adding and removing them is up to you."
                        properties:
                          targetGroupARN:
                            description: "A TCP target group with the target type instance, in the machines' account and VPC."
                            maxLength: 256
                            type: "string"
                        required:
                        - "targetGroupARN"
                        type: "object"
                        x-kubernetes-validations:
                        - fieldPath: ".targetGroupARN"
                          message: "must be a target group's ARN, which ends in :targetgroup/NAME/ID, and not the load balancer's"
                          rule: "self.targetGroupARN.matches('^arn:[a-z-]+:elasticloadbalancing:[a-z0-9-]+:[0-9]{12}:targetgroup/[A-Za-z0-9-]{1,32}/[0-9a-f]+$')"
                      azure:
                        description: "The Azure backend pool to keep the machines in."
                        properties:
                          backendPoolID:
                            description: "The resource ID of a backend pool that takes network interfaces, in the machines' virtual network."
                            maxLength: 512
                            type: "string"
                        required:
                        - "backendPoolID"
                        type: "object"
                        x-kubernetes-validations:
                        - fieldPath: ".backendPoolID"
                          message: "must be a backend pool's resource ID, which ends in /loadBalancers/NAME/backendAddressPools/NAME"
                          rule: "self.backendPoolID.matches('(?i)^/subscriptions/[0-9a-f-]{36}/resourceGroups/[^/]+/providers/Microsoft[.]Network/loadBalancers/[^/]+/backendAddressPools/[^/]+$')"
                      gce:
                        description: "The Compute Engine instance groups to keep the machines in."
                        properties:
                          instanceGroups:
                            description: "An unmanaged instance group of the machines' project for each zone that they run in."
                            items:
                              properties:
                                name:
                                  description: "The group's name."
                                  maxLength: 63
                                  pattern: "^[a-z]([-a-z0-9]*[a-z0-9])?$"
                                  type: "string"
                                zone:
                                  description: "The zone, such as europe-west1-b."
                                  maxLength: 63
                                  pattern: "^[a-z]+-[a-z0-9]+-[a-z0-9]+$"
                                  type: "string"
                              required:
                              - "name"
                              - "zone"
                              type: "object"
                            maxItems: 8
                            minItems: 1
                            type: "array"
                        required:
                        - "instanceGroups"
                        type: "object"
                        x-kubernetes-validations:
                        - fieldPath: ".instanceGroups"
                          message: "names two groups in one zone; keep one"
                          rule: "self.instanceGroups.all(one, self.instanceGroups.exists_one(other, other.zone == one.zone))"
                      host:
                        description: "The load balancer's DNS name or IP address, with no scheme or port. With virtualIP, the address that the machines hold."
                        maxLength: 253
                        pattern: "^[A-Za-z0-9:]([-A-Za-z0-9.:]*[A-Za-z0-9])?$"
                        type: "string"
                      port:
                        default: 6443
                        description: "The port that it listens on. It passes TCP through to port 6443 of the machines."
                        maximum: 65535.0
                        minimum: 1.0
                        type: "integer"
                      virtualIP:
                        description: "Set this, even to {}, to need no load balancer: one control-plane machine with a ready API server holds host as an address of its own. The machines must share a network segment. It cannot be added or removed once the cluster has served."
                        properties:
                          interfaceName:
                            description: "The network interface that gets the address. By default, each machine uses the one whose subnet contains it."
                            maxLength: 15
                            pattern: "^[A-Za-z0-9][-A-Za-z0-9_.]*$"
                            type: "string"
                        type: "object"
                    required:
                    - "host"
                    type: "object"
                    x-kubernetes-validations:
                    - message: "host and port cannot change, since every kubelet has been told them; make another Cluster"
                      rule: "self.host == oldSelf.host && self.port == oldSelf.port"
                    - message: "set at most one of aws, gce and azure"
                      rule: "[has(self.aws), has(self.gce), has(self.azure)].filter(given, given).size() <= 1"
                    - fieldPath: ".virtualIP"
                      message: "takes the place of a load balancer; remove it, or remove aws, gce and azure"
                      rule: "!has(self.virtualIP) || !(has(self.aws) || has(self.gce) || has(self.azure))"
                    - fieldPath: ".host"
                      message: "must be a free IPv4 address of the machines' network with virtualIP, such as 10.0.1.100; put a DNS name in certificateNames"
                      rule: "!has(self.virtualIP) || self.host.matches('^([1-9][0-9]?|1[013-9][0-9]|12[0-689]|2[01][0-9]|22[0-3])([.](25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])){3}$')"
                    - fieldPath: ".port"
                      message: "must be 6443 with virtualIP, because clients connect straight to an API server; remove it"
                      rule: "!has(self.virtualIP) || self.port == 6443"
                  repair:
                    description: "When a machine is replaced."
                    properties:
                      unhealthyFor:
                        description: "How long a member may be unhealthy. Defaults to 5m. One whose instance is gone is replaced at once."
                        maxLength: 24
                        type: "string"
                    type: "object"
                    x-kubernetes-validations:
                    - fieldPath: ".unhealthyFor"
                      message: "must be a duration such as 90s, 15m or 1h30m"
                      rule: "!has(self.unhealthyFor) || self.unhealthyFor.matches('^([0-9]{1,6}(s|m|h)){1,3}$')"
                  replicas:
                    default: 3
                    description: "How many machines: 1, 3, 5 or 7."
                    type: "integer"
                  scheduler:
                    description: "Additions to kube-scheduler."
                    properties:
                      args:
                        additionalProperties:
                          type: "string"
                        description: "More flags, by name without the dashes. They replace Slipway's defaults, but not its flags for keys, addresses and authorisation."
                        maxProperties: 64
                        type: "object"
                      files:
                        description: "Files for those flags to name, in /etc/kubernetes/COMPONENT/. For Secret content, use the NodeClass's files."
                        items:
                          properties:
                            content:
                              description: "The content, as text."
                              maxLength: 65536
                              type: "string"
                            name:
                              description: "The file's name, such as audit-policy.yaml."
                              maxLength: 63
                              pattern: "^[A-Za-z0-9][-A-Za-z0-9_.]*$"
                              type: "string"
                          required:
                          - "content"
                          - "name"
                          type: "object"
                        maxItems: 16
                        type: "array"
                    type: "object"
                  template:
                    description: "The machines."
                    properties:
                      spec:
                        description: "A Machine's spec. Slipway sets role, clusterName and kubernetesVersion, and adds the control plane's label and taint. capacityType is OnDemand unless it is set here."
                        properties:
                          capacityType:
                            description: "OnDemand, Spot or SpotFirst, in place of the class's."
                            enum:
                            - "OnDemand"
                            - "Spot"
                            - "SpotFirst"
                            type: "string"
                          clusterName:
                            description: "The Cluster to join, in the same namespace. Left out, the node joins the cluster that the operator runs in."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          deletion:
                            description: "The timeouts that apply when the Machine is deleted."
                            properties:
                              drainTimeout:
                                description: "Terminate after draining this long, even if a PodDisruptionBudget still blocks. It also counts while the cluster cannot be reached or refuses the cordon. Left out, a node is drained for as long as it takes. It can be added to a Machine that is already being deleted."
                                maxLength: 24
                                type: "string"
                              unreachableTimeout:
                                description: "Terminate after this long, even if a PodDisruptionBudget still blocks, when the kubelet has stopped reporting or the cluster does not answer. Left out, no budget is overridden, and a silent kubelet's evicted pods are awaited for 5m at most."
                                maxLength: 24
                                type: "string"
                              volumeDetachTimeout:
                                description: "How long to wait for the evicted pods' volumes to detach. Defaults to 5m."
                                maxLength: 24
                                type: "string"
                            type: "object"
                            x-kubernetes-validations:
                            - fieldPath: ".drainTimeout"
                              message: "must be a duration such as 90s, 15m or 1h30m"
                              rule: "!has(self.drainTimeout) || self.drainTimeout.matches('^([0-9]{1,6}(s|m|h)){1,3}$')"
                            - fieldPath: ".unreachableTimeout"
                              message: "must be a duration such as 90s, 15m or 1h30m"
                              rule: "!has(self.unreachableTimeout) || self.unreachableTimeout.matches('^([0-9]{1,6}(s|m|h)){1,3}$')"
                            - fieldPath: ".volumeDetachTimeout"
                              message: "must be a duration such as 90s, 15m or 1h30m"
                              rule: "!has(self.volumeDetachTimeout) || self.volumeDetachTimeout.matches('^([0-9]{1,6}(s|m|h)){1,3}$')"
                          instanceTypes:
                            description: "Instance types in order of preference, in place of the class's."
                            items:
                              type: "string"
                            maxItems: 50
                            type: "array"
                          joinTimeout:
                            description: "How long after launch the Node may take to register, or the handoff to be received, before the Machine fails. Defaults to 20m; 1h at most."
                            maxLength: 24
                            type: "string"
                          kubernetesVersion:
                            description: "The kubelet's version, such as 1.34.3. Defaults to the API server's."
                            maxLength: 16
                            type: "string"
                          nodeAnnotations:
                            additionalProperties:
                              type: "string"
                            description: "Annotations for the Node."
                            maxProperties: 128
                            type: "object"
                          nodeClassName:
                            description: "The NodeClass, in the same namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          nodeLabels:
                            additionalProperties:
                              type: "string"
                            description: "Labels for the Node. They are on before pods can schedule, and may be ones that a kubelet cannot set."
                            maxProperties: 128
                            type: "object"
                          providerID:
                            description: "The instance, as its Node names it. Slipway sets this; leave it out."
                            maxLength: 1024
                            minLength: 1
                            type: "string"
                          role:
                            description: "Worker (the default) joins a cluster as a Node. Etcd has no kubelet, and is Ready once it runs and has received its handoff. ControlPlane is for the machines that a Cluster makes. It cannot be changed."
                            enum:
                            - "ControlPlane"
                            - "Etcd"
                            - "Worker"
                            type: "string"
                          startupTaints:
                            description: "Taints that the Node registers with, for something else to remove. The Machine is not Ready until they are gone."
                            items:
                              properties:
                                effect:
                                  description: "NoSchedule, PreferNoSchedule or NoExecute."
                                  enum:
                                  - "NoExecute"
                                  - "NoSchedule"
                                  - "PreferNoSchedule"
                                  type: "string"
                                key:
                                  description: "The taint's key."
                                  maxLength: 317
                                  minLength: 1
                                  type: "string"
                                value:
                                  description: "The taint's value."
                                  maxLength: 63
                                  type: "string"
                              required:
                              - "effect"
                              - "key"
                              type: "object"
                            maxItems: 16
                            type: "array"
                          taints:
                            description: "Taints that Slipway keeps on the Node."
                            items:
                              properties:
                                effect:
                                  description: "NoSchedule, PreferNoSchedule or NoExecute."
                                  enum:
                                  - "NoExecute"
                                  - "NoSchedule"
                                  - "PreferNoSchedule"
                                  type: "string"
                                key:
                                  description: "The taint's key."
                                  maxLength: 317
                                  minLength: 1
                                  type: "string"
                                value:
                                  description: "The taint's value."
                                  maxLength: 63
                                  type: "string"
                              required:
                              - "effect"
                              - "key"
                              type: "object"
                            maxItems: 64
                            type: "array"
                          zone:
                            description: "The zone. Defaults to any zone of the class that has capacity."
                            maxLength: 63
                            minLength: 1
                            type: "string"
                        required:
                        - "nodeClassName"
                        type: "object"
                        x-kubernetes-validations:
                        - fieldPath: ".kubernetesVersion"
                          message: "must be a full release number, such as 1.34.3"
                          rule: "!has(self.kubernetesVersion) || self.kubernetesVersion.matches('^v?1[.](0|[1-9][0-9]{0,2})[.](0|[1-9][0-9]{0,2})$')"
                        - fieldPath: ".joinTimeout"
                          message: "must be a duration from 1s to 1h, such as 15m"
                          rule: "!has(self.joinTimeout) || (self.joinTimeout.matches('^([0-9]{1,6}(s|m|h)){1,3}$') && duration(self.joinTimeout) >= duration('1s') && duration(self.joinTimeout) <= duration('1h'))"
                        - message: "the instance is launched, so providerID, nodeClassName, role, clusterName, kubernetesVersion, zone, instanceTypes, capacityType and startupTaints are fixed; delete the Machine and apply it again"
                          rule: "!has(oldSelf.providerID) || ((!has(self.providerID) || self.providerID == oldSelf.providerID) && (has(self.role) ? self.role : 'Worker') == (has(oldSelf.role) ? oldSelf.role : 'Worker') && self.nodeClassName == oldSelf.nodeClassName && (has(self.clusterName) ? has(oldSelf.clusterName) && self.clusterName == oldSelf.clusterName : !has(oldSelf.clusterName)) && (has(self.kubernetesVersion) ? has(oldSelf.kubernetesVersion) && self.kubernetesVersion == oldSelf.kubernetesVersion : !has(oldSelf.kubernetesVersion)) && (has(self.zone) ? has(oldSelf.zone) && self.zone == oldSelf.zone : !has(oldSelf.zone)) && (has(self.capacityType) ? has(oldSelf.capacityType) && self.capacityType == oldSelf.capacityType : !has(oldSelf.capacityType)) && (has(self.instanceTypes) && has(oldSelf.instanceTypes) ? self.instanceTypes == oldSelf.instanceTypes : (!has(self.instanceTypes) || size(self.instanceTypes) == 0) && (!has(oldSelf.instanceTypes) || size(oldSelf.instanceTypes) == 0)) && (has(self.startupTaints) && has(oldSelf.startupTaints) ? self.startupTaints == oldSelf.startupTaints : (!has(self.startupTaints) || size(self.startupTaints) == 0) && (!has(oldSelf.startupTaints) || size(oldSelf.startupTaints) == 0)))"
                        - fieldPath: ".role"
                          message: "cannot be changed; delete the object and apply it again"
                          rule: "(has(self.role) ? self.role : 'Worker') == (has(oldSelf.role) ? oldSelf.role : 'Worker')"
                    required:
                    - "spec"
                    type: "object"
                  zones:
                    description: "The zones to spread new machines over. Defaults to all of the class's."
                    items:
                      type: "string"
                    maxItems: 16
                    type: "array"
                required:
                - "endpoint"
                - "template"
                type: "object"
                x-kubernetes-validations:
                - fieldPath: ".replicas"
                  message: "must be 1, 3, 5 or 7: an even number survives no more failures than the odd one below it"
                  rule: "!has(self.replicas) || self.replicas in [1, 3, 5, 7]"
              deletionProtection:
                default: true
                description: "While true, deleting the Cluster leaves its control plane and its workers running."
                type: "boolean"
              etcd:
                description: "The etcd that runs on the control plane's machines."
                properties:
                  args:
                    additionalProperties:
                      type: "string"
                    description: "More etcd flags, by name without the dashes."
                    maxProperties: 64
                    type: "object"
                  backup:
                    description: "Snapshots to object storage. With keyRecipients, each holds the cluster's keys too."
                    properties:
                      azureBlob:
                        description: "The backups go to Azure Blob storage."
                        properties:
                          account:
                            description: "The storage account's name."
                            maxLength: 24
                            pattern: "^[a-z0-9]{3,24}$"
                            type: "string"
                          container:
                            description: "The container's name. It must exist."
                            maxLength: 63
                            pattern: "^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$"
                            type: "string"
                          credentialsSecretName:
                            description: "A Secret with AZURE_STORAGE_KEY, or with AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET; and optionally AZURE_STORAGE_SERVICE_ENDPOINT and the server's ca.crt. Defaults to the operator's own identity."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          prefix:
                            description: "The folder within the container, such as main/. Defaults to the top."
                            maxLength: 512
                            pattern: "^([-A-Za-z0-9_=+:@][-A-Za-z0-9_=+:@.]*(/|$))*$"
                            type: "string"
                        required:
                        - "account"
                        - "container"
                        type: "object"
                      gcs:
                        description: "The backups go to Google Cloud Storage."
                        properties:
                          bucket:
                            description: "The bucket's name. It must exist."
                            maxLength: 222
                            pattern: "^[a-z0-9][-a-z0-9._]{1,220}[a-z0-9]$"
                            type: "string"
                          credentialsSecretName:
                            description: "A Secret with a service account's key in credentials.json, and optionally storageEndpoint. Defaults to the operator's own identity."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          prefix:
                            description: "The folder within the bucket, such as main/. Defaults to the top."
                            maxLength: 512
                            pattern: "^([-A-Za-z0-9_=+:@][-A-Za-z0-9_=+:@.]*(/|$))*$"
                            type: "string"
                        required:
                        - "bucket"
                        type: "object"
                      keep:
                        description: "How many of this cluster's backups to keep. Defaults to 24. When schedule is left out, that many hourly backups are kept, and also that many of the other backups."
                        maximum: 1000.0
                        minimum: 1.0
                        type: "integer"
                      keyRecipients:
                        description: "Public keys of the age tool. Each backup then holds the cluster's keys, and both they and the snapshot are encrypted so that any one of these opens them. Left out, no keys are stored and the snapshot is not encrypted."
                        items:
                          type: "string"
                        maxItems: 8
                        type: "array"
                      s3:
                        description: "The backups go to S3, or to a server that speaks its protocol."
                        properties:
                          bucket:
                            description: "The bucket's name. It must exist."
                            maxLength: 63
                            pattern: "^[a-z0-9][-a-z0-9.]{1,61}[a-z0-9]$"
                            type: "string"
                          credentialsSecretName:
                            description: "A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and optionally AWS_SESSION_TOKEN and the server's ca.crt. Defaults to the operator's own credentials, which are never sent to an endpoint."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          endpoint:
                            description: "The URL of an S3-compatible server, such as https://minio.example:9000. The bucket goes in the path."
                            maxLength: 512
                            pattern: "^https?://[^/?#@ ]+(/[^?# ]*)?$"
                            type: "string"
                          prefix:
                            description: "The folder within the bucket, such as main/. Defaults to the top."
                            maxLength: 512
                            pattern: "^([-A-Za-z0-9_=+:@][-A-Za-z0-9_=+:@.]*(/|$))*$"
                            type: "string"
                          region:
                            description: "The bucket's region. Defaults to the operator's, or to us-east-1 with an endpoint."
                            maxLength: 32
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                            type: "string"
                        required:
                        - "bucket"
                        type: "object"
                        x-kubernetes-validations:
                        - fieldPath: ".credentialsSecretName"
                          message: "is needed with endpoint: the operator's own credentials go only to its own S3"
                          rule: "!has(self.endpoint) || has(self.credentialsSecretName)"
                      schedule:
                        description: "When to back up, as five cron fields, such as 0 * * * *. Defaults to every hour. Backups are also taken before a rolling replacement or a restore, and on request."
                        maxLength: 128
                        minLength: 1
                        type: "string"
                      timeZone:
                        description: "The schedule's time zone, such as Europe/Berlin. Defaults to UTC."
                        maxLength: 64
                        minLength: 1
                        type: "string"
                    type: "object"
                    x-kubernetes-validations:
                    - fieldPath: ".keyRecipients"
                      message: "must be public keys, which begin with age1, as age-keygen -y prints them"
                      rule: "!has(self.keyRecipients) || self.keyRecipients.all(key, key.startsWith('age1'))"
                    - message: "set exactly one of s3, azureBlob and gcs"
                      rule: "has(self.gcs) || has(self.s3) != has(self.azureBlob)"
                    - message: "set exactly one of s3, azureBlob and gcs"
                      rule: "!has(self.gcs) || !has(self.s3) && !has(self.azureBlob)"
                  caSecretName:
                    description: "A Secret with the tls.crt and tls.key of your CA for etcd. Left out, Slipway makes NAME-etcd-ca."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  initialSnapshot:
                    description: "The data that the cluster starts with. Its keys must be in place: Slipway makes none for a snapshot."
                    properties:
                      allowDifferentCluster:
                        description: "Accept a backup of an EtcdCluster with another name or namespace, or of another installation. Defaults to false."
                        type: "boolean"
                      allowDifferentKeys:
                        description: "Accept a backup whose control plane had other keys than this one has. With another encryption key, its Secrets cannot be read. Defaults to false."
                        type: "boolean"
                      azureBlob:
                        description: "Where it is in Azure Blob storage."
                        properties:
                          account:
                            description: "The storage account's name."
                            maxLength: 24
                            pattern: "^[a-z0-9]{3,24}$"
                            type: "string"
                          container:
                            description: "The container's name. It must exist."
                            maxLength: 63
                            pattern: "^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$"
                            type: "string"
                          credentialsSecretName:
                            description: "A Secret with AZURE_STORAGE_KEY, or with AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET; and optionally AZURE_STORAGE_SERVICE_ENDPOINT and the server's ca.crt. Defaults to the operator's own identity."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          prefix:
                            description: "The folder within the container, such as main/. Defaults to the top."
                            maxLength: 512
                            pattern: "^([-A-Za-z0-9_=+:@][-A-Za-z0-9_=+:@.]*(/|$))*$"
                            type: "string"
                        required:
                        - "account"
                        - "container"
                        type: "object"
                      backupName:
                        description: "A backup that Slipway took, as slipway backup list names it."
                        maxLength: 128
                        pattern: "^[a-z0-9][-a-z0-9.]*-[0-9]{8}T[0-9]{6}Z-[a-z0-9]{8}$"
                        type: "string"
                      file:
                        description: "A file that etcdctl snapshot save wrote, by its path below the prefix."
                        maxLength: 512
                        minLength: 1
                        pattern: "^([-A-Za-z0-9_=+:@][-A-Za-z0-9_=+:@.]*(/|$))*$"
                        type: "string"
                      gcs:
                        description: "Where it is in Google Cloud Storage."
                        properties:
                          bucket:
                            description: "The bucket's name. It must exist."
                            maxLength: 222
                            pattern: "^[a-z0-9][-a-z0-9._]{1,220}[a-z0-9]$"
                            type: "string"
                          credentialsSecretName:
                            description: "A Secret with a service account's key in credentials.json, and optionally storageEndpoint. Defaults to the operator's own identity."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          prefix:
                            description: "The folder within the bucket, such as main/. Defaults to the top."
                            maxLength: 512
                            pattern: "^([-A-Za-z0-9_=+:@][-A-Za-z0-9_=+:@.]*(/|$))*$"
                            type: "string"
                        required:
                        - "bucket"
                        type: "object"
                      s3:
                        description: "Where it is in S3. Without s3, azureBlob or gcs, it is where the EtcdCluster's spec.backup says."
                        properties:
                          bucket:
                            description: "The bucket's name. It must exist."
                            maxLength: 63
                            pattern: "^[a-z0-9][-a-z0-9.]{1,61}[a-z0-9]$"
                            type: "string"
                          credentialsSecretName:
                            description: "A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and optionally AWS_SESSION_TOKEN and the server's ca.crt. Defaults to the operator's own credentials, which are never sent to an endpoint."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: "string"
                          endpoint:
                            description: "The URL of an S3-compatible server, such as https://minio.example:9000. The bucket goes in the path."
                            maxLength: 512
                            pattern: "^https?://[^/?#@ ]+(/[^?# ]*)?$"
                            type: "string"
                          prefix:
                            description: "The folder within the bucket, such as main/. Defaults to the top."
                            maxLength: 512
                            pattern: "^([-A-Za-z0-9_=+:@][-A-Za-z0-9_=+:@.]*(/|$))*$"
                            type: "string"
                          region:
                            description: "The bucket's region. Defaults to the operator's, or to us-east-1 with an endpoint."
                            maxLength: 32
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                            type: "string"
                        required:
                        - "bucket"
                        type: "object"
                        x-kubernetes-validations:
                        - fieldPath: ".credentialsSecretName"
                          message: "is needed with endpoint: the operator's own credentials go only to its own S3"
                          rule: "!has(self.endpoint) || has(self.credentialsSecretName)"
                    type: "object"
                    x-kubernetes-validations:
                    - message: "set exactly one of backupName and file"
                      rule: "has(self.backupName) != has(self.file)"
                    - message: "set at most one of s3, azureBlob and gcs"
                      rule: "!has(self.s3) || !has(self.azureBlob)"
                    - message: "set at most one of s3, azureBlob and gcs"
                      rule: "!has(self.gcs) || !has(self.s3) && !has(self.azureBlob)"
                  quota:
                    description: "The size at which etcd's database refuses writes. Defaults to 2Gi. It cannot be lowered to where the database would fill 80% of it."
                    maxLength: 16
                    type: "string"
                  version:
                    description: "The etcd release, such as 3.5.33. It may rise by one minor release at a time, and never fall."
                    maxLength: 16
                    type: "string"
                required:
                - "version"
                type: "object"
                x-kubernetes-validations:
                - fieldPath: ".version"
                  message: "must be a full release number of etcd 3.5, 3.6 or 3.7, such as 3.5.33"
                  rule: "self.version.matches('^v?3[.][5-7][.](0|[1-9][0-9]{0,2})$')"
                - fieldPath: ".quota"
                  message: "must be a whole size with a unit, such as 8Gi"
                  rule: "!has(self.quota) || self.quota.matches('^[1-9][0-9]{0,5}(Mi|Gi|Ti|M|G|T)$')"
              initialManifests:
                description: "Applied once, in this order, when the API first serves. Later edits to the ConfigMaps are not applied, and edits to the objects that they made are not undone."
                items:
                  properties:
                    configMapName:
                      description: "A ConfigMap in the Cluster's namespace. Each value is YAML, of any number of documents; they are applied in the order of their keys."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: "string"
                  required:
                  - "configMapName"
                  type: "object"
                maxItems: 32
                type: "array"
              join:
                description: "For a cluster that exists: the settings that nodes join with, in place of those that the cluster publishes."
                properties:
                  certificateAuthority:
                    description: "The cluster's CA certificates, in PEM. Defaults to those in kube-public/cluster-info, or else kube-root-ca.crt."
                    maxLength: 16384
                    pattern: "-----BEGIN CERTIFICATE-----"
                    type: "string"
                  clusterDNS:
                    description: "The DNS servers that pods are given. Defaults to those in kube-system/kubelet-config, or else the Service kube-dns."
                    items:
                      type: "string"
                    maxItems: 3
                    type: "array"
                  dnsDomain:
                    description: "The domain of Services' names. Defaults to that in kube-system/kubelet-config, or else cluster.local."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  server:
                    description: "The API's URL, as nodes reach it. Defaults to that in kube-public/cluster-info, or else the kubeconfig's."
                    maxLength: 512
                    pattern: "^https://[A-Za-z0-9.:\\[\\]-]+(/[A-Za-z0-9._~/-]*)?$"
                    type: "string"
                type: "object"
              kubeconfigSecretName:
                description: "For a cluster that exists: a Secret whose key value holds a kubeconfig, with its credentials inside it."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
              kubernetesVersion:
                description: "The control plane's release, such as 1.34.3. It may rise by one minor release at a time; an edit replaces the machines one by one."
                maxLength: 16
                type: "string"
              network:
                description: "The cluster's address ranges and DNS domain."
                properties:
                  dnsDomain:
                    description: "The domain of Services' names. Defaults to cluster.local. It cannot change."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  nodePortRange:
                    description: "The ports of NodePort Services. Defaults to 30000-32767."
                    maxLength: 11
                    pattern: "^[0-9]{1,5}-[0-9]{1,5}$"
                    type: "string"
                  podCIDRs:
                    description: "The ranges that each Node is given a part of, one for each IP family. Left out, the network plugin hands out addresses."
                    items:
                      type: "string"
                    maxItems: 2
                    type: "array"
                  serviceCIDRs:
                    description: "The ranges of Services, one for each IP family. Defaults to 10.96.0.0/12. The tenth address of the first is for DNS. The first cannot change."
                    items:
                      type: "string"
                    maxItems: 2
                    type: "array"
                type: "object"
              pki:
                description: "The cluster's keys, and its certificates' lifetime."
                properties:
                  certificateLifetime:
                    description: "How long certificates last. When a third of that time is left, the machine is replaced and the kubeconfig is renewed. Defaults to 8760h."
                    maxLength: 24
                    type: "string"
                  secretName:
                    description: "A Secret with your own ca.crt, ca.key, front-proxy-ca.crt, front-proxy-ca.key, sa.key and encryption.key. Left out, Slipway makes NAME-pki. The keys cannot change later."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - fieldPath: ".certificateLifetime"
                  message: "must be a duration of 10m or more, such as 8760h"
                  rule: "!has(self.certificateLifetime) || (self.certificateLifetime.matches('^([0-9]{1,6}(s|m|h)){1,3}$') && duration(self.certificateLifetime) >= duration('10m'))"
            type: "object"
            x-kubernetes-validations:
            - message: "set exactly one of kubeconfigSecretName, for a cluster that exists, and controlPlane, to build one"
              rule: "has(self.kubeconfigSecretName) != has(self.controlPlane)"
            - fieldPath: ".controlPlane"
              message: "cannot be added or removed; make another Cluster"
              rule: "has(self.controlPlane) == has(oldSelf.controlPlane)"
            - fieldPath: ".kubernetesVersion"
              message: "goes with controlPlane; set both or neither"
              rule: "has(self.controlPlane) == has(self.kubernetesVersion)"
            - fieldPath: ".etcd"
              message: "goes with controlPlane; set both or neither"
              rule: "has(self.controlPlane) == has(self.etcd)"
            - message: "network, pki and initialManifests are for a cluster that Slipway builds; remove them"
              rule: "has(self.controlPlane) || !(has(self.network) || has(self.pki) || has(self.initialManifests))"
            - fieldPath: ".kubernetesVersion"
              message: "must be a full release number, such as 1.34.3"
              rule: "!has(self.kubernetesVersion) || self.kubernetesVersion.matches('^v?1[.](0|[1-9][0-9]{0,2})[.](0|[1-9][0-9]{0,2})$')"
            - fieldPath: ".join"
              message: "is for a cluster that exists; remove it"
              rule: "!has(self.join) || has(self.kubeconfigSecretName)"
          status:
            default:
              observedGeneration: -1
            description: "What Slipway last saw of the cluster."
            properties:
              caExpiresAt:
                description: "When the certificate of a built cluster's CA expires, in RFC 3339."
                type: "string"
              conditions:
                description: "Ready, Reconciling and Stalled."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When status last changed, in RFC 3339."
                      type: "string"
                    message:
                      description: "The cause for people: what Slipway waits for, or what to fix and how."
                      type: "string"
                    observedGeneration:
                      description: "The generation that this was worked out from."
                      type: "integer"
                    reason:
                      description: "The cause, as one word that programs can match."
                      type: "string"
                    status:
                      description: "True or False. Ready is Unknown while a check is overdue."
                      type: "string"
                    type:
                      description: "Ready, Reconciling or Stalled; or the name of a risk, such as BackupMissing, which is listed only while it lasts."
                      type: "string"
                  required:
                  - "lastTransitionTime"
                  - "message"
                  - "reason"
                  - "status"
                  - "type"
                  type: "object"
                type: "array"
              dnsAddress:
                description: "The address that a built cluster's kubelets send pods to for DNS. Give it to the DNS Service."
                type: "string"
              dnsDomain:
                description: "The domain of a built cluster's Services."
                type: "string"
              endpoint:
                description: "The API's URL."
                type: "string"
              home:
                description: "True if the cluster manages itself: the operator keeps this object in the cluster that it describes, and will not delete or restore that."
                type: "boolean"
              kubeconfigExpiresAt:
                description: "When the certificate in a built cluster's kubeconfig expires, in RFC 3339."
                type: "string"
              kubeconfigSecretName:
                description: "The Secret whose key value holds the kubeconfig."
                type: "string"
              kubernetesVersion:
                description: "The release of the oldest API server. No kubelet may be newer."
                type: "string"
              observedGeneration:
                description: "The generation that this status describes; -1 until Slipway has seen the object."
                type: "integer"
              readyReplicas:
                description: "How many of them have a ready API server that is behind the endpoint."
                type: "integer"
              replicas:
                description: "How many control-plane Machines there are."
                type: "integer"
            type: "object"
        required:
        - "spec"
        type: "object"
        x-kubernetes-validations:
        - message: "metadata.name goes into host and Service names: use up to 48 letters, digits and hyphens, starting with a letter"
          rule: "!has(self.spec.controlPlane) || self.metadata.name.matches('^[a-z]([-a-z0-9]{0,46}[a-z0-9])?$')"
    served: true
    storage: true
    subresources:
      scale:
        specReplicasPath: ".spec.controlPlane.replicas"
        statusReplicasPath: ".status.replicas"
      status: {}
