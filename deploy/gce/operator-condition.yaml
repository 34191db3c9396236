# For the role's binding: gcloud projects add-iam-policy-binding ... --condition-from-file operator-condition.yaml
title: Slipway's instances and disks
description: Of all instances and disks, only those whose names start with slipway-.
expression: >-
  (resource.type != 'compute.googleapis.com/Instance' && resource.type != 'compute.googleapis.com/Disk')
  || resource.name.extract('/instances/{name}').startsWith('slipway-')
  || resource.name.extract('/disks/{name}').startsWith('slipway-')
