# Every kind of field, in YAML.
name: shop
version: 1.10
description: A shop and its database
queue: serving
lifetime: 2h
resource: {memory: 2g, cpus: 2}
quicklinks:
  Front: http://shop.example/${SERVICE_NAME}/${USER}
x-probe: &probe
  type: HTTP
  path: /health
configuration:
  properties:
    yarn.service.am-resource.memory: 512
  env:
    REGION: north
    MODE: shared
  files:
    - type: PROPERTIES
      dest_file: app.properties
      properties: {threads: 4, name: shared}
components:
  - name: web
    number_of_containers: 3
    launch_command: exec lib/web --port $PORT_HTTP
    artifact: {type: TARBALL, id: apps/web.tar.gz}
    dependencies: [db]
    ports: [http, admin]
    readiness_check:
      <<: *probe
      path: /ready
    liveness_check:
      <<: *probe
      port: admin
      timeout: 500ms
    stop_grace: 30
    update: {max_surge: 2, min_ready: 0}
    configuration:
      env: {MODE: own}
      files:
        - type: PROPERTIES
          dest_file: app.properties
          properties: {name: web}
        - {type: TEMPLATE, dest_file: web.conf, src_file: ./web.conf}
  - name: db
    number_of_containers: 2
    launch_command: db --id ${COMPONENT_ID}
    restart_policy: ON_FAILURE
    decommissioned_instances: [db-1]
    resource:
      memory: 4096
      additional:
        yarn.io/gpu: {value: 1}
        disk: {value: 2, unit: Gi}
    readiness_check: {type: PORT, port: 5432}
    placement_policy:
      constraints:
        - {type: ANTI_AFFINITY, scope: node, target_tags: [db]}
