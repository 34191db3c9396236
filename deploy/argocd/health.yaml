# Teaches Argo CD the health of Slipway's kinds. Merge it into argocd-cm:
#   kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd/health.yaml
# A wildcard works only under this one key, so keep any other entries that it has.
data:
  resource.customizations: |
    slipway.dev/*:
      health.lua: |
        local status = obj.status or {}
        local conditions = {}
        for _, condition in ipairs(status.conditions or {}) do
          conditions[condition.type] = condition
        end
        local paused = (obj.metadata.annotations or {})["slipway.dev/paused"]
        local ready = conditions.Ready

        if paused ~= nil and paused ~= "false" then
          return {status = "Suspended", message = "slipway.dev/paused is set"}
        end
        if ready == nil or status.observedGeneration ~= obj.metadata.generation then
          return {status = "Progressing", message = "waiting for the operator"}
        end
        if conditions.Stalled ~= nil and conditions.Stalled.status == "True" then
          return {status = "Degraded", message = ready.message}
        end
        if ready.status == "True" then
          return {status = "Healthy", message = ready.message}
        end
        if ready.reason == "RolloutPaused" or ready.reason == "WaitingForWindow" then
          return {status = "Suspended", message = ready.message}
        end
        return {status = "Progressing", message = ready.message}
